// Asking why. Each resolves to the reason, or to undefined if the reviewer goes back.

import { h } from "../lib/dom.js";
import { labelled, note } from "../parts/controls.js";
import { ask, submitButton } from "../parts/dialog.js";

export function whySafe(change) {
  const findings = change.warnings_in_full.filter((each) => each.tone === "blocking");
  return askWhy("Why is this safe?", submitButton("Approve anyway", "danger"), [
    h(
      "div.notes",
      findings.map(({ text, tone }) => note(text, tone)),
    ),
    h("p.quiet", "A blocking finding needs a reason. The answer goes into the receipt."),
  ]);
}

export function whyRejected() {
  return askWhy(
    "Why reject it?",
    submitButton("Reject"),
    h("p.quiet", "Whoever proposed it can read the reason."),
  );
}

function askWhy(title, confirm, introduction) {
  const field = h("input.field", {
    required: true,
    pattern: ".*\\S.*",
    maxlength: 2000,
    autofocus: true,
    autocomplete: "off",
  });
  return ask({
    title,
    body: [introduction, labelled("Reason", field)],
    confirm,
    submit: () => field.value.trim(),
  });
}
