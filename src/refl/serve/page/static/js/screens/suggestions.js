// Lessons that were too unsure to stage.

import { go, to } from "../lib/address.js";
import * as api from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, short } from "../lib/words.js";
import { rowOf, termsOf } from "../change/brief.js";
import { approve, store } from "../change/decisions.js";
import { hint, textArea } from "../change/editor.js";
import { quotesOf } from "../change/quotes.js";
import { rulesOf } from "../change/rules.js";
import { sheet } from "../change/sheet.js";
import { button, labelled, tag } from "../parts/controls.js";
import { ask, submitButton } from "../parts/dialog.js";
import { kindField, SESSION_FIELD, userField } from "../parts/filters.js";
import { afterReading } from "../parts/reading.js";
import { Split } from "../parts/split.js";
import { acting, decided, tell, withdraw } from "../parts/toast.js";

const ROUTE = "v1/review/suggestions";
const TIME_TO_UNDO = 8000; // milliseconds

export class Suggestions extends Split {
  // A drop erases the words for good, so it is held back for as long as it can be undone.
  #sendDrop = null;
  #flush = () => this.#sendDrop?.();

  constructor(me) {
    super("suggestions", "suggestions", [kindField(me), ...userField(me), SESSION_FIELD]);
    addEventListener("pagehide", this.#flush);
  }

  rowContent = rowOf;

  title() {
    return this.rows.total === null
      ? "Suggestions"
      : `${count(this.rows.total, "suggestion")}, too unsure to stage`;
  }

  empty() {
    return {
      drawing: "tray",
      title: "No suggestions",
      text: "When no capable model reads a session, what might be a lesson is kept here.",
    };
  }

  stop() {
    super.stop();
    this.#flush();
    removeEventListener("pagehide", this.#flush);
  }

  async detail(id, signal) {
    const suggestion = await api.get(`${ROUTE}/${id}`, {}, signal);
    const { end, control } = afterReading("Take", "t", () =>
      acting(async () => this.#taken(suggestion, await api.post(`${ROUTE}/${id}/take`))),
    );
    const rules = rulesOf(suggestion.rules, { end });
    const body = sheet({
      title: suggestion.words,
      tags: [tag("suggestion", "warning"), termsOf(suggestion), h("span.id", id), !rules && end],
      main: [rules, quotesOf(suggestion)],
      isStacked: true,
    });
    const actions = [
      h("p", "Taking it approves it, if it lands exactly as shown."),
      button("Edit", () => acting(() => this.#edit(suggestion)), { key: "e" }),
      button("Drop", () => acting(() => this.#drop(suggestion)), { key: "d" }),
      control,
    ];
    return { body, actions };
  }

  async #edit(suggestion) {
    const area = Object.assign(textArea(true), { value: suggestion.text });
    const result = await ask({
      title: "Edit the suggestion",
      body: [labelled("Its words", area), hint("You will see your version before you approve it.")],
      confirm: submitButton("Save"),
      submit: () => api.post(`${ROUTE}/${suggestion.id}/take`, { text: area.value }),
    });
    if (result) await this.#taken(null, result, suggestion.id);
  }

  /** Approves it if it lands as exactly what was on the screen. Otherwise shows its diff. */
  async #taken(shown, { change, skipped }, id = shown.id) {
    this.#flush();
    this.drop([id]);
    store.dispatchEvent(new Event("decided"));
    if (!change) return tell(`Not staged: ${skipped[0].reason}`, "warning");
    const effect = ({ words, audience, terms, rules, replaces, warnings, needs_diff: needsDiff }) =>
      JSON.stringify([words, audience, terms, rules, replaces, warnings, needsDiff]);
    if (shown && !change.needs_diff && effect(change) === effect(shown)) {
      if ((await approve([change])).length) return;
    } else if (shown)
      tell(
        `Staged, but it ${change.replaces ? "replaces an entry" : "needs a closer look"}.`,
        "warning",
      );
    else tell("Edited. This is your version.");
    go(to("queue", change.id));
  }

  #drop({ id, words }) {
    this.#flush();
    const cancel = () => {
      clearTimeout(timer);
      this.#sendDrop = null;
    };
    const takeBack = async () => {
      cancel();
      tell("Undone: it is a suggestion again.");
      await this.rows.load(this.filters, true);
      this.choose({ id });
    };
    const timer = setTimeout(this.#flush, TIME_TO_UNDO);
    this.#sendDrop = () => {
      cancel();
      withdraw(takeBack);
      api.post(`${ROUTE}/${id}/drop`, {}, { keepalive: true }).then(
        () => store.dispatchEvent(new Event("decided")),
        (error) => tell(`Not dropped: ${error.message}`, "bad"),
      );
    };
    this.drop([id]);
    decided(`Dropped “${short(words, 50)}”`, "", takeBack);
  }
}
