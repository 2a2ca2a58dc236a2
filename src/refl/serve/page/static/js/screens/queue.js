// The changes that await review.

import { to } from "../lib/address.js";
import * as api from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { count, number, short } from "../lib/words.js";
import { confirmBatch } from "../change/batch.js";
import { rowOf } from "../change/brief.js";
import { approve, readAgain, reject } from "../change/decisions.js";
import { openChange } from "../change/pending.js";
import { button } from "../parts/controls.js";
import { kindField, menuField, SESSION_FIELD, userField } from "../parts/filters.js";
import { Split } from "../parts/split.js";
import { acting, tell } from "../parts/toast.js";

export class Queue extends Split {
  #me;
  #marks = new Set(); // of ids
  #arrived = 0;

  constructor(me) {
    super("queue", "the queue", [
      {
        name: "status",
        label: "Show",
        choices: [
          ["", "Pending"],
          ["rejected", "Rejected"],
        ],
      },
      kindField(me),
      ...userField(me),
      SESSION_FIELD,
      ...(me.has_two_stores ? [menuField("audience", "Audience", ["private", "shared"])] : []),
    ]);
    this.#me = me;
  }

  rowContent = rowOf;

  row(change) {
    if (this.#showsRejected) return super.row(change);
    const onchange = () => this.#toggle([change]);
    const box = h("input", {
      type: "checkbox",
      tabindex: -1,
      "aria-label": `Mark: ${short(change.words, 60)}`,
      checked: this.#marks.has(change.id),
      onchange,
    });
    return super.row(change, h("label", box));
  }

  title() {
    const { total } = this.rows;
    if (total === null) return "Queue";
    if (this.isNarrowed) return `${count(total, "change")} found`;
    return this.#showsRejected
      ? `${number(total)} rejected`
      : `${count(total, "change")} to review`;
  }

  empty() {
    if (this.#showsRejected) return { drawing: "tray", title: "Nothing rejected" };
    const { suggestions } = this.#me;
    const action =
      suggestions > 0 &&
      h("a.button", { href: to("suggestions") }, `Look at ${count(suggestions, "suggestion")}`);
    return {
      drawing: "check",
      tone: "accent",
      title: "Nothing pending",
      text: "What refl learns waits here until you approve it.",
      action,
    };
  }

  async detail(id, signal) {
    const change = await api.get(`v1/review/changes/${id}`, {}, signal);
    this.#update(id, change);
    const news =
      change.id !== id && `${id} was edited or refreshed elsewhere. This is what it is now.`;
    return openChange(change, this, signal, news);
  }

  /** The change `id` has become `newId`, or has nothing left to do. */
  async follow(id, newId) {
    const [now] = await readAgain([{ id: newId ?? id }]);
    if (!now) return this.drop([id]);
    const isOpen = this.id === id;
    this.#update(id, now);
    if (isOpen) await this.loadDetail();
  }

  /** Rows never move under the reviewer's hand, so new ones wait behind a button. */
  counted({ pending }) {
    const { total, isLoaded, items } = this.rows;
    if (!isLoaded || Object.values(this.filters).some(Boolean)) return;
    const before = this.#arrived;
    this.#arrived = Math.max(pending - total, 0);
    if (this.#arrived && !items.length) this.reload();
    else if (this.#arrived !== before || !items.length) this.settle();
  }

  reload() {
    this.#arrived = 0;
    return super.reload();
  }

  drawTally() {
    const marked = this.#marked();
    const canMark = !this.#showsRejected && this.rows.items.length > 0;
    const all =
      canMark &&
      h("input", { type: "checkbox", "aria-label": "Mark all", onchange: () => this.#markAll() });
    if (all && marked.length) {
      all.checked = true;
      all.indeterminate = marked.length < this.rows.items.length;
    }
    const hadFocus = this.tally.contains(document.activeElement);
    const small = (label, action, key, look = "small") =>
      button(label, () => acting(action), { look, key });
    const buttons = marked.length
      ? [
          small("Reject", async () => this.#done(await reject(marked)), "r"),
          small("Approve…", () => this.#approve(marked), "a", "small.primary"),
        ]
      : this.#arrived > 0 && small(`Show ${number(this.#arrived)} new`, () => this.reload());
    fill(
      this.tally,
      all,
      h("h1", marked.length ? `${marked.length} marked` : this.title()),
      buttons,
    );
    this.element.classList.toggle("marking", marked.length > 0);
    if (hadFocus) this.tally.querySelector("input")?.focus();
  }

  press(event) {
    const { current } = this;
    const isOnRow = event.target.matches(".row > a");
    if (this.#showsRejected) return super.press(event);
    if (current && (event.key === "x" || (event.key === " " && isOnRow))) {
      this.#toggle([current]);
      this.move(1);
    } else if (current && event.key === "m")
      this.#toggle(this.rows.items.filter((each) => each.heading === current.heading));
    else if (event.key === "*") this.#markAll();
    else if (event.key === "Escape" && this.#marked().length) this.#toggle(this.#marked());
    else return super.press(event);
    return true;
  }

  get #showsRejected() {
    return this.filters.status === "rejected";
  }

  #marked() {
    return this.rows.items.filter((change) => this.#marks.has(change.id));
  }

  #markAll() {
    this.#toggle(this.#marked().length ? this.#marked() : this.rows.items);
  }

  #toggle(changes) {
    const isOn = !changes.every((change) => this.#marks.has(change.id));
    const kept = this.#marked().filter((change) => !changes.includes(change));
    const wanted = isOn ? [...kept, ...changes] : kept;
    if (wanted.length > this.#me.batch)
      tell(`A batch holds at most ${count(this.#me.batch, "change")}.`);
    this.#marks = new Set(wanted.slice(0, this.#me.batch).map((change) => change.id));
    for (const change of this.rows.items)
      this.rows.elementOf(change).querySelector("input").checked = this.#marks.has(change.id);
    this.drawTally();
  }

  async #approve(marked) {
    const now = await readAgain(marked, true);
    const open = this.id;
    marked.forEach((change, at) => now[at] && this.#update(change.id, now[at]));
    if (this.id !== open) this.loadDetail();
    const waiting = now.filter((change) => ["pending", "stale"].includes(change?.state));
    const whole = waiting.filter((change) => !change.needs_diff);
    const rest = waiting.filter((change) => change.needs_diff);
    if (whole.length) {
      if (await confirmBatch(whole, rest)) this.#done(await approve(whole));
      return;
    }
    this.#done(marked.filter((_, at) => !waiting.includes(now[at])).map((change) => change.id));
    tell(
      rest.length
        ? `This can be approved only from its diff: ${rest[0].needs_diff}.`
        : "These were decided elsewhere.",
      "warning",
    );
    if (rest.length) this.choose(rest[0]);
  }

  #done(ids) {
    this.#toggle(this.#marked());
    this.drop(ids);
  }

  /** A row shows the newest that is known of its change. */
  #update(id, change) {
    const [old, twin] = [id, change.id].map((each) =>
      this.rows.items.find((item) => item.id === each),
    );
    if (old && twin && old !== twin) this.rows.remove(old);
    else if (old) this.rows.replace(old, change);
    if (this.id === id && id !== change.id) this.rename(change.id);
    else this.settle();
  }
}
