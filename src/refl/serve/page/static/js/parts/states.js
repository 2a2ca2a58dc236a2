// What a screen shows while it has nothing else.

import { h, prose } from "../lib/dom.js";
import { button } from "./controls.js";
import { icon } from "./icons.js";

export function state({ drawing, tone, title, text, action }) {
  return h(
    "div.state",
    { "data-tone": tone },
    icon(drawing),
    h("h2", title),
    text && h("p", prose(text)),
    action,
  );
}

export function loading() {
  const bars = Array.from({ length: 9 }, () => h("i"));
  return h("div.loading", { role: "status" }, h("span.unseen", "Loading"), bars);
}

export function failed(error, retry) {
  const title = error.message.replace(/\.$/, "");
  if (error.code === "not_found") {
    return state({
      drawing: "search",
      title,
      text: "It may have been erased, or the address is incomplete.",
    });
  }
  const action = button("Try again", retry);
  const element = state({ drawing: "warning", tone: "bad", title, text: error.nextStep, action });
  element.role = "alert";
  return element;
}
