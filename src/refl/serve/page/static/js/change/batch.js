// Several changes on one sheet, each with all that it does, to be approved together.

import { h, prose } from "../lib/dom.js";
import { count } from "../lib/words.js";
import { note } from "../parts/controls.js";
import { ask } from "../parts/dialog.js";
import { afterReading } from "../parts/reading.js";
import { supportOf, termsOf } from "./brief.js";

/** Resolves to true if the reviewer has read them, and approves. */
export function confirmBatch(changes, leftOut) {
  const { end, control } = afterReading(`Approve ${changes.length}`, "a", () =>
    control.form.requestSubmit(),
  );
  const reasons = [...new Set(leftOut.map((change) => change.needs_diff))].join("; ");
  const rest = `${count(leftOut.length, "marked change")} can be approved only from the diff: ${reasons}.`;
  return ask({
    title: `Approve ${count(changes.length, "change")}?`,
    body: [
      leftOut.length > 0 && note(rest, "warning"),
      h("div", h("ul.batch", changes.map(itemOf)), end),
    ],
    confirm: control,
    submit: () => true,
    wide: true,
  });
}

function itemOf(change) {
  const line = (tone, ...words) => h("p.words.small", { "data-tone": tone }, words);
  const labelled = ({ label, text }, at) => [at > 0 && " · ", `${label}: `, prose(text)];
  const ruleOf = ({ lines: [first, ...details] }) => [
    line(first.tone, labelled(first)),
    line("quiet", details.map(labelled)),
  ];
  return h(
    "li",
    h("p.words.lesson", change.words),
    h("div.tags", termsOf(change), supportOf(change)),
    change.quote && line("quiet", `“${change.quote}”`),
    change.replaces && line("bad", `replaces: ${change.replaces}`),
    change.rules.map(ruleOf),
    change.warnings.map(({ text, tone }) => note(text, tone)),
  );
}
