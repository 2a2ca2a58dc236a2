// The search box, and the fields that narrow a list. What they hold is in the address.

import { h } from "../lib/dom.js";
import { button, iconButton, labelled } from "./controls.js";
import { icon } from "./icons.js";

const PAUSE = 250; // milliseconds after the last letter

/** A field is `{ name, label }`, with `choices` as pairs of value and label if it is a menu. */
export class Filters {
  #fields;
  #more;
  #toggle;
  #timer;

  constructor(what, fields, onChange, onLeave) {
    const label = `Search ${what}`;
    this.search = h("input.field", {
      type: "search",
      name: "q",
      placeholder: label,
      "aria-label": label,
      maxlength: 200,
      autocomplete: "off",
    });
    this.#fields = fields.map(fieldOf);
    this.#more = h(
      "div.more",
      { hidden: true },
      fields.map((each, at) => labelled(each.label, this.#fields[at])),
    );
    this.#toggle = iconButton("filter", "Filters", () => this.#open(this.#more.hidden), {
      look: "square",
      key: "f",
      "aria-expanded": "false",
      hidden: !fields.length,
    });
    const send = () => {
      clearTimeout(this.#timer);
      this.#timer = null;
      onChange(Object.fromEntries(this.#all().map((field) => [field.name, field.value.trim()])));
    };
    const oninput = () => {
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.element.isConnected && send(), PAUSE);
    };
    const onkeydown = (event) => {
      if (
        !["Enter", "Escape"].includes(event.key) ||
        event.isComposing ||
        !event.target.matches("input")
      )
        return;
      event.preventDefault();
      event.stopPropagation();
      send();
      event.target.blur();
      onLeave();
    };
    const box = h(
      "div.search",
      icon("search"),
      this.search,
      h("kbd", { "aria-hidden": "true" }, "/"),
    );
    this.element = h(
      "div.filters",
      { role: "search", oninput, onkeydown },
      box,
      this.#toggle,
      this.#more,
    );
  }

  show(values) {
    if (this.#timer) return; // someone is typing
    for (const field of this.#all()) {
      const value = values[field.name] ?? "";
      if (field.value.trim() !== value) field.value = value;
    }
    if (this.#fields.some((field) => field.value)) this.#open(true);
  }

  #all() {
    return [this.search, ...this.#fields];
  }

  #open(isOpen) {
    this.#more.hidden = !isOpen;
    this.#toggle.ariaExpanded = String(isOpen);
  }
}

export const noMatch = (clear) => ({
  drawing: "search",
  title: "Nothing matches",
  text: "Try other words, or fewer filters.",
  action: button("Clear the filters", clear),
});

export const SESSION_FIELD = { name: "session", label: "Session" };

export const menuField = (name, label, values) => ({
  name,
  label,
  choices: [["", "Any"], ...values.map((value) => [value, value])],
});

export const kindField = (me) => menuField("kind", "Kind", me.kinds);

/** A key that has a user sees no other, so it needs no such field. */
export const userField = (me) => (me.user ? [] : [{ name: "user", label: "User" }]);

function fieldOf({ name, choices }) {
  if (!choices)
    return h("input.field", {
      name,
      placeholder: "Any",
      maxlength: 200,
      autocomplete: "off",
      autocapitalize: "off",
    });
  return h(
    "select.field",
    { name },
    choices.map(([value, label]) => new Option(label, value)),
  );
}
