// An approved change's place in its entry's history, and undoing it.

import { go, to } from "../lib/address.js";
import * as api from "../lib/api.js";
import { h } from "../lib/dom.js";
import { ago, count, person, short } from "../lib/words.js";
import { button, part } from "../parts/controls.js";
import { ask, submitButton } from "../parts/dialog.js";
import { acting, decided, tell } from "../parts/toast.js";
import { kindOf } from "./brief.js";
import { store } from "./decisions.js";

export function timelineOf({ history, earlier }, currentId) {
  const step = (change) => {
    const link = h(
      "a.words",
      { href: to("history", change.id), "aria-current": change.id === currentId && "true" },
      short(change.summary, 160),
    );
    const facts = [
      change.kind !== "memory" && kindOf(change),
      `${person(change.reviewer)}, ${ago(change.approved_at)}`,
      change.reverted_by && "undone",
    ];
    return h("li", link, h("span.meta", facts.filter(Boolean).join(" · ")));
  };
  const rest = earlier > 0 && h("p.meta", `and ${count(earlier, "earlier change")}`);
  return history.length > 0 && part("History", null, h("ol.timeline", history.map(step)), rest);
}

export const undoButton = (change, label) =>
  button(label, () => acting(() => undo(change)), { key: "z" });

async function undo(change) {
  const result = await ask({
    title: "Undo this change?",
    body: [
      h("p.words.lesson", short(change.summary, 300)),
      h(
        "p.quiet",
        "The undo is a new commit, and reaches every agent. Later changes stay, and the undo itself can be undone.",
      ),
    ],
    confirm: submitButton("Undo it"),
    submit: () => rollBack(change.id),
  });
  if (result) announce(result, `Rolled back “${short(change.summary, 50)}”`, true);
}

const rollBack = (id) => api.post(`v1/changes/${id}/rollback`);

function announce({ change, staged, skipped, derived }, text, canBeTakenBack) {
  store.dispatchEvent(new Event("undone"));
  if (!change) {
    tell(
      "Not rolled back yet: the undo had to be merged with later changes, so it is staged for review.",
      "warning",
    );
    return go(to("queue", (staged[0] ?? skipped[0])?.id));
  }
  const kept = derived.length
    ? ` These were derived from it and stay as they are: ${derived.map((each) => each.id).join(", ")}.`
    : "";
  const takeBack = async () =>
    announce(await rollBack(change.id), "The rollback is taken back.", false);
  if (canBeTakenBack) decided(text + kept, kept ? "warning" : "good", takeBack);
  else tell(text);
}
