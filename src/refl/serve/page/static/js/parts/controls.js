// The small things that every screen is made of.

import { h, prose } from "../lib/dom.js";
import { icon } from "./icons.js";

const ICONS = { good: "check", warning: "warning", bad: "warning", blocking: "stop" };

/** `look` is a list of classes such as `small.plain`, and `key` presses the button. */
export function button(label, action, { look, key, ...attributes } = {}) {
  // The second click of a double one would land on whatever the first has brought up.
  const onclick = (event) => event.detail < 2 && action(event);
  const shortcut = { "data-key": key, "aria-keyshortcuts": key };
  const element = h(
    look ? `button.button.${look}` : "button.button",
    { type: "button", onclick, ...shortcut, ...attributes },
    label,
  );
  if (key && !attributes["aria-label"]) element.append(h("kbd", { "aria-hidden": "true" }, key));
  return element;
}

export const iconButton = (name, label, action, { look = "plain.square", ...rest } = {}) =>
  button(icon(name), action, { look, "aria-label": label, title: label, ...rest });

export const tag = (text, tone) => h("span.tag", { "data-tone": tone }, text);

export const iconFor = (tone) => icon(ICONS[tone] ?? "info");

export const note = (words, tone) =>
  h("div.note", { "data-tone": tone }, iconFor(tone), h("p.words", words));

/** One of refl's own sentences, which may name a command. */
export const saying = (text, tone) => note(prose(text), tone);

export const labelled = (label, field) => h("label.labelled", h("span", label), field);

export const part = (title, control, ...content) =>
  h("section.part", h("header", h("h3", title), control), content);

export const brand = () =>
  h("span.brand", h("img", { src: "page/icon.svg", alt: true, width: 22, height: 22 }), "refl");
