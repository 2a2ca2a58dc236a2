// The one thing that is chosen in a list, with its buttons below it.

import { fill, h } from "../lib/dom.js";
import { icon } from "./icons.js";
import { failed, loading } from "./states.js";

const PAUSE = 40; // milliseconds, so that running down a list asks for nothing on the way

export class Pane {
  #request;
  #scroller = h("div.scroller", { tabindex: 0, role: "region", "aria-label": "Details" });
  #actions = h("div.actions", { hidden: true });
  #link = h("a.button.plain", icon("back"), "List");
  #position = h("span.quiet");

  element = h("div.pane", h("div.back", this.#link, this.#position), this.#scroller, this.#actions);

  place(listAddress, position) {
    this.#link.href = listAddress;
    fill(this.#position, position);
  }

  /** `make(signal)` gives `{ body, actions }`. What was here goes at once, and its buttons too. */
  async load(make) {
    this.show(loading());
    const { signal } = (this.#request = new AbortController());
    try {
      await new Promise((resolve) => setTimeout(resolve, PAUSE));
      const { body, actions } = await make(signal);
      if (!signal.aborted) this.#draw(body, actions);
    } catch (error) {
      if (!signal.aborted) this.#draw(failed(error, () => this.load(make)));
    }
  }

  show(element) {
    this.stop();
    this.#draw(element);
  }

  stop() {
    this.#request?.abort();
  }

  focus() {
    this.#scroller.focus({ preventScroll: true });
  }

  #draw(body, actions = []) {
    const hadFocus = this.element.contains(document.activeElement);
    fill(this.#scroller, body).scrollTo(0, 0);
    fill(this.#actions, actions);
    // The bar stays while the next one loads, so that the page does not jump.
    if (!body?.matches(".loading")) this.#actions.hidden = !this.#actions.children.length;
    if (hadFocus) this.focus();
  }
}
