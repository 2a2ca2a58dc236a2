// The keyboard. A key presses the button that names it, so it can do only what the screen offers.

import { stored } from "./credential.js";

const OFF = "refl.no-keys";

export const keysAreOn = () => !document.body.classList.contains("no-keys");

/** Single keys get in the way of speech input, so they can be turned off. */
export function turnKeys(on) {
  document.body.classList.toggle("no-keys", !on);
  stored(() => (on ? localStorage.removeItem(OFF) : localStorage.setItem(OFF, "yes")));
}

/** `press` gets the keys that no button has, and says whether it used one. */
export function listen(press) {
  turnKeys(!stored(() => localStorage.getItem(OFF)));
  addEventListener("keydown", (event) => {
    if (isForSomethingElse(event)) return;
    const dialog = document.querySelector("dialog[open]");
    const named = (dialog ?? document).querySelectorAll(`[data-key="${CSS.escape(event.key)}"]`);
    const button = [...named].find((each) => each.checkVisibility());
    // A key that is held down must not decide one change after another.
    if (button && !event.repeat) button.click();
    if (button || (!dialog && press(event))) event.preventDefault();
  });
}

function isForSomethingElse(event) {
  const isTyping = event.target.matches("textarea, select, input:not([type=checkbox])");
  const isOff = event.key.length === 1 && !keysAreOn();
  return isTyping || isOff || event.ctrlKey || event.metaKey || event.altKey || event.isComposing;
}
