// A list that loads a page at a time, as its end comes into view.

import * as api from "../lib/api.js";
import { append, fill, h } from "../lib/dom.js";
import { button } from "./controls.js";
import { failed, loading } from "./states.js";

export class Rows {
  items = [];
  total = null; // of the whole list, if the server knows it
  isLoaded = false;
  hasFailed = false;
  #options;
  #elements = new Map();
  #list = h("ul");
  #foot = h("div");
  #request;
  #after = null;
  #filters;
  #nearEnd;

  /** `rowOf` draws an item. `onLoad` is called after each page, and after a failure. */
  constructor(options) {
    this.#options = options;
    this.element = h("div.scroller.rows", { tabindex: -1 }, this.#list, this.#foot);
    const onNear = (entries) => entries.at(-1).isIntersecting && this.#more();
    this.#nearEnd = new IntersectionObserver(onNear, { root: this.element, rootMargin: "600px" });
  }

  get hasMore() {
    return this.#after !== null;
  }

  /** With `quietly`, the old rows stay until the new ones are here. */
  load(filters, quietly = false) {
    Object.assign(this, { isLoaded: false, hasFailed: false });
    this.#filters = filters;
    this.#after = null;
    if (!quietly) this.#clear();
    return this.#more();
  }

  stop() {
    this.#request?.abort();
    this.#nearEnd.disconnect();
  }

  elementOf(item) {
    return this.#elements.get(item);
  }

  remove(item) {
    this.#elements.get(item).remove();
    this.#elements.delete(item);
    this.items.splice(this.items.indexOf(item), 1);
    if (this.total) this.total -= 1;
  }

  replace(old, item) {
    item.heading = old.heading;
    const [was, row] = [this.#elements.get(old), this.#row(item)];
    const focused = was.contains(document.activeElement) && document.activeElement.localName;
    was.replaceWith(row);
    if (focused) row.querySelector(focused).focus({ preventScroll: true });
    this.#elements.delete(old);
    this.items[this.items.indexOf(old)] = item;
  }

  showWhenEmpty(element) {
    if (this.isLoaded && !this.items.length && !this.hasMore) this.#setFoot(element);
  }

  #clear() {
    Object.assign(this, { items: [], total: null });
    this.#elements.clear();
    fill(this.#list);
  }

  async #more() {
    this.stop();
    const { signal } = (this.#request = new AbortController());
    this.#setFoot(loading());
    try {
      const page = await api.page(
        this.#options.route,
        { ...this.#filters, after: this.#after },
        signal,
      );
      if (!this.isLoaded) this.#clear();
      this.#add(page);
    } catch (error) {
      if (signal.aborted) return;
      this.hasFailed = true;
      this.#setFoot(failed(error, () => this.#more()));
    }
    this.#options.onLoad();
  }

  #add({ items, after, total }) {
    const keyOf = (item) => `${item.id} ${item.path}`;
    const known = new Set(this.items.map(keyOf));
    for (const item of items.filter((each) => !known.has(keyOf(each)))) {
      const isFirst = item.heading && item.heading !== this.items.at(-1)?.heading;
      append(this.#list, isFirst && h("li.group", h("h2.words", item.heading)), this.#row(item));
      this.items.push(item);
    }
    Object.assign(this, { total, isLoaded: true, hasFailed: false });
    this.#after = after;
    this.#setFoot(this.hasMore ? button("Show more", () => this.#more()) : h("div"));
    if (this.hasMore) this.#nearEnd.observe(this.#foot);
  }

  #row(item) {
    this.#elements.set(item, this.#options.rowOf(item));
    return this.#elements.get(item);
  }

  #setFoot(element) {
    this.#foot.replaceWith(element);
    this.#foot = element;
  }
}
