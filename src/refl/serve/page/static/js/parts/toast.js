// What the last action did, and the way to take the last decision back.

import { explained } from "../lib/api.js";
import { fill, h, prose } from "../lib/dom.js";
import { button, iconButton, iconFor } from "./controls.js";

export const toast = h("div.toast", { role: "status" });

let decisions = []; // for each, a function that takes it back
let isBusy = false;

export function tell(text, tone, undo = null) {
  const close = iconButton("close", "Dismiss", dismiss, { look: "plain.small" });
  fill(
    toast,
    h("div", { "data-tone": tone }, iconFor(tone), h("p.words", prose(text)), undo, close),
  );
}

export function decided(text, tone, takeBack) {
  decisions.push(takeBack);
  tell(text, tone, button("Undo", undoLast, { look: "small", key: "u" }));
}

/** On moving on: what was said of the last change goes, unless it offers to undo. */
export function dismissNews() {
  if (!toast.querySelector("[data-key=u]")) dismiss();
}

export function dismiss() {
  fill(toast);
}

/** For a decision that has become final. */
export function withdraw(takeBack) {
  if (decisions.at(-1) === takeBack) dismiss();
  // The earlier ones go too, or the key that undoes would reach past it by surprise.
  decisions = decisions.slice(decisions.indexOf(takeBack) + 1);
}

export function forgetDecisions() {
  decisions = [];
  dismiss();
}

export function undoLast() {
  return acting(() => (decisions.length ? takeBackLast() : tell("There is no decision to undo.")));
}

/** Run one action at a time, and tell of its failure. */
export async function acting(action) {
  if (isBusy) return;
  document.body.classList.toggle("busy", (isBusy = true));
  try {
    await action();
  } catch (error) {
    tell(explained(error), "bad");
  } finally {
    document.body.classList.toggle("busy", (isBusy = false));
  }
}

async function takeBackLast() {
  const takeBack = decisions.pop();
  try {
    await takeBack();
  } catch (error) {
    if (["unreached", "unavailable"].includes(error.code)) decisions.push(takeBack);
    throw error;
  }
}
