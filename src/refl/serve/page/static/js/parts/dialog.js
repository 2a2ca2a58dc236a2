// A question that must be answered before anything else. The browser keeps the focus inside it.

import { explained } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { button, saying } from "./controls.js";

/**
 * Resolves to what `submit` gives, or to undefined if the reviewer goes back.
 * If `submit` fails, the dialog stays open with what was typed, and says why.
 */
export function ask({ title, body, confirm, submit, wide }) {
  return new Promise((resolve) => {
    let answer;
    let isSending = false;
    let isTyped = false;
    const problem = h("div", { role: "alert" });
    const form = h(
      "form",
      { onsubmit, oninput, onkeydown },
      h("h1", { id: "dialog-title" }, title),
      h("div.body", { tabindex: -1 }, body),
      problem,
      h(
        "div.actions",
        button(confirm ? "Cancel" : "Close", () => isSending || dialog.close()),
        confirm,
      ),
    );
    const dialog = h(
      wide ? "dialog.wide" : "dialog",
      { "aria-labelledby": "dialog-title", onclose, oncancel },
      form,
    );
    document.body.append(dialog);
    dialog.showModal();

    async function onsubmit(event) {
      event.preventDefault();
      if (isSending) return;
      dialog.classList.toggle("busy", (isSending = true));
      try {
        answer = await submit();
        dialog.close();
      } catch (error) {
        fill(problem, saying(explained(error), "bad"));
      } finally {
        dialog.classList.toggle("busy", (isSending = false));
      }
    }

    function oncancel(event) {
      if (isSending || isTyped) event.preventDefault();
      if (isTyped)
        fill(problem, saying("Press Escape again to discard what you wrote.", "warning"));
      isTyped = false;
    }

    function oninput(event) {
      isTyped = event.target.matches("textarea");
    }

    function onkeydown(event) {
      const isInText = event.target.matches("textarea");
      if (isInText && event.key === "Enter" && (event.ctrlKey || event.metaKey))
        form.requestSubmit();
    }

    function onclose() {
      dialog.remove();
      resolve(answer);
    }
  });
}

export const submitButton = (label, look = "primary") => h(`button.button.${look}`, label);
