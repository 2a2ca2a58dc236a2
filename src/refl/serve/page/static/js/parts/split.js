// A screen of a list and a pane, which follows the address.
//
// A subclass gives `rowContent(item)`, `detail(id, signal)`, `title()` and `empty()`.

import * as address from "../lib/address.js";
import { fill, h } from "../lib/dom.js";
import { number } from "../lib/words.js";
import { Filters, noMatch } from "./filters.js";
import { Pane } from "./pane.js";
import { Rows } from "./rows.js";
import { state } from "./states.js";
import { dismissNews } from "./toast.js";

const wide = matchMedia("(width >= 900px)");

export class Split {
  id = null;
  filters = null;
  pane = new Pane();
  tally = h("div.tally");
  #path; // of the entry that is meant, where the id is not enough
  #name;
  #form;
  #marked; // the row that is drawn as the chosen one

  constructor(name, what, fields) {
    this.#name = name;
    const onChange = (filters) =>
      this.#isFiltered(filters) || address.replace(address.to(name, "", filters));
    this.#form = new Filters(what, fields, onChange, () => this.focusRow());
    this.rows = new Rows({
      route: `v1/review/${name}`,
      rowOf: (item) => this.row(item),
      onLoad: () => this.settle(),
    });
    this.element = h(
      "div.split",
      h("div.side", this.#form.element, this.tally, this.rows.element),
      this.pane.element,
    );
  }

  show({ id, filters: { path, ...filters } }) {
    this.#form.show(filters);
    const isNew = id !== this.id || path !== this.#path;
    this.id = id;
    this.#path = path;
    if (!this.#isFiltered(filters)) this.rows.load((this.filters = filters));
    this.element.classList.toggle("open", Boolean(id));
    if (isNew && id) this.loadDetail();
    const left = this.#marked;
    this.settle();
    if (isNew && !wide.matches) id ? this.pane.focus() : left?.focus();
  }

  stop() {
    this.rows.stop();
    this.pane.stop();
  }

  get current() {
    return this.rows.items.find(
      (item) => item.id === this.id && (!this.#path || item.path === this.#path),
    );
  }

  get isNarrowed() {
    return Object.entries(this.filters).some(([name, value]) => value && name !== "status");
  }

  row(item, ...before) {
    return h(
      "li.row",
      before,
      h(
        "a",
        { href: this.#addressOf(item), tabindex: -1, onclick: dismissNews },
        this.rowContent(item),
      ),
    );
  }

  loadDetail() {
    return this.pane.load((signal) => this.detail(this.id, signal, this.#path));
  }

  reload() {
    return Promise.all([this.rows.load(this.filters, true), this.id && this.loadDetail()]);
  }

  choose(item) {
    if (!this.element.isConnected) return; // the reviewer left while a decision was on its way
    address.replace(item ? this.#addressOf(item) : address.to(this.#name, "", this.filters));
  }

  /** Go on calling what is in the pane by another id, without loading it again. */
  rename(id) {
    this.choose({ id: (this.id = id) });
  }

  /** Take rows out. If the chosen one is among them, the next one is chosen. */
  drop(ids) {
    const { items } = this.rows;
    const at = items.indexOf(this.current) + 1;
    const next = [...items.slice(at), ...items.slice(0, at).reverse()].find(
      (item) => !ids.includes(item.id),
    );
    const hadFocus = this.rows.element.contains(document.activeElement);
    for (const item of items.filter((each) => ids.includes(each.id))) this.rows.remove(item);
    if (ids.includes(this.id)) this.choose(next);
    else this.settle();
    if (hadFocus) this.focusRow();
  }

  /** Bring all that depends on the rows and the address up to date. */
  settle() {
    const { items, isLoaded, hasMore, total } = this.rows;
    if (!this.id && isLoaded && items.length && wide.matches) return this.choose(items[0]);
    this.drawTally();
    this.#markCurrent();
    const place = items.indexOf(this.current) + 1;
    this.pane.place(
      address.to(this.#name, "", this.filters),
      place && total ? `${number(place)} of ${number(total)}` : "",
    );
    this.rows.showWhenEmpty(this.#emptyState());
    if (!this.id) this.pane.show(isLoaded && !items.length && !hasMore ? this.#emptyState() : null);
  }

  drawTally() {
    fill(this.tally, h("h1", this.title()));
  }

  focusRow() {
    this.rows
      .elementOf(this.current ?? this.rows.items[0])
      ?.querySelector("a")
      .focus();
  }

  move(step) {
    dismissNews();
    const { items } = this.rows;
    const item = items[items.indexOf(this.current) + step];
    if (item) this.choose(item);
    if (wide.matches) this.focusRow();
  }

  /** Says whether the key was used. */
  press({ key, target }) {
    const isInPane = this.pane.element.contains(target);
    const step = { j: 1, k: -1, s: 1, ...(isInPane ? {} : { ArrowDown: 1, ArrowUp: -1 }) }[key];
    if (step) this.move(step);
    else if (key === "/") this.#form.search.focus();
    else if (key === "Enter" && this.id && (target === this.#marked || target === document.body))
      this.pane.focus();
    else if (key === "Escape") wide.matches ? this.focusRow() : this.choose(null);
    else return false;
    return true;
  }

  /** Only the chosen row is a stop for Tab, or a long list would stand before the pane. */
  #markCurrent() {
    const row = this.rows.elementOf(this.current);
    for (const each of this.rows.element.querySelectorAll("li [tabindex='0']")) each.tabIndex = -1;
    for (const each of (row ?? this.rows.elementOf(this.rows.items[0]))?.querySelectorAll(
      "a, input",
    ) ?? [])
      each.tabIndex = 0;
    const link = row?.querySelector("a");
    if (link === this.#marked) return;
    this.#marked?.removeAttribute("aria-current");
    this.#marked = link;
    link?.setAttribute("aria-current", "true");
    row?.scrollIntoView({ block: "nearest" });
  }

  #emptyState() {
    return state(
      this.isNarrowed ? noMatch(() => address.go(address.to(this.#name))) : this.empty(),
    );
  }

  #addressOf(item) {
    return address.to(this.#name, item.id, { ...this.filters, path: item.path });
  }

  #isFiltered(filters) {
    return this.filters !== null && address.query(filters) === address.query(this.filters);
  }
}
