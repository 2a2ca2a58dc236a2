// The sheet of keys.

import { h } from "../lib/dom.js";
import { keysAreOn, turnKeys } from "../lib/keys.js";
import { ask } from "../parts/dialog.js";

const KEYS = {
  Decide: [
    ["a", "Approve, or read on if there is more"],
    ["r", "Reject"],
    ["R", "Reject with a reason"],
    ["e", "Edit"],
    ["o", "Omit the rule"],
    ["w", "Who sees it: private or shared"],
    ["g", "Refresh a stale change"],
    ["u", "Undo the last decision"],
  ],
  "Several at once": [
    ["x", "Mark a change"],
    ["m", "Mark its group"],
    ["*", "Mark all, or none"],
    ["a r", "Approve or reject the marked"],
  ],
  Move: [
    ["j k", "Next and previous; the arrows too"],
    ["Enter", "Into the change, to scroll it"],
    ["Esc", "Back to the list"],
    ["/", "Search"],
    ["f", "Filters"],
    ["1–5", "From the queue to the report"],
    ["?", "This sheet"],
  ],
  Elsewhere: [
    ["t d", "Take or drop a suggestion"],
    ["z", "Undo an approved change"],
  ],
};

export function showHelp() {
  const section = ([title, keys]) =>
    h(
      "section",
      h("h2", title),
      h(
        "dl",
        keys.map(([names, text]) => [
          h(
            "dt",
            names.split(" ").map((name) => h("kbd", name)),
          ),
          h("dd", text),
        ]),
      ),
    );
  const box = h("input", {
    type: "checkbox",
    checked: keysAreOn(),
    onchange: () => turnKeys(box.checked),
  });
  return ask({
    title: "Keys",
    body: [
      h("div.help", Object.entries(KEYS).map(section)),
      h("label.choice", box, "Use single keys as shortcuts"),
    ],
    wide: true,
  });
}
