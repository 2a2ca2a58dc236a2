// The memories and skills that agents get now.

import * as api from "../lib/api.js";
import { h } from "../lib/dom.js";
import { ago } from "../lib/words.js";
import { timelineOf, undoButton } from "../change/approved.js";
import { placeOf, termsOf } from "../change/brief.js";
import { rulesOf } from "../change/rules.js";
import { factsOf, sheet } from "../change/sheet.js";
import { part, saying, tag } from "../parts/controls.js";
import { menuField, userField } from "../parts/filters.js";
import { Split } from "../parts/split.js";

export class Entries extends Split {
  constructor(me) {
    super(
      "entries",
      "what is in force",
      me.user ? [] : [menuField("kind", "Kind", ["memory", "skill"]), ...userField(me)],
    );
  }

  rowContent(entry) {
    const tags = [
      entry.kind === "skill" && tag("skill"),
      entry.has_rule && tag("rule", "rule"),
      placeOf(entry),
    ];
    return [h("p.words", entry.words), h("div.tags", tags, h("span.meta", ago(entry.approved_at)))];
  }

  title() {
    return "In force, newest first";
  }

  empty() {
    return {
      drawing: "tray",
      title: "Nothing is in force",
      text: "Agents get a lesson only after someone approves it.",
    };
  }

  async detail(id, signal, path) {
    const entry = await api.get(`v1/review/entries/${id}`, { path }, signal);
    const [latest] = entry.history;
    const files = entry.files.map((file) => h("li", h("bdi.path", file)));
    const body = sheet({
      title: entry.words,
      tags: [
        tag(entry.state, entry.state === "in force" ? "good" : "warning"),
        entry.kind === "skill" && tag("skill"),
        termsOf(entry),
      ],
      notes: entry.problem && saying(entry.problem, "warning"),
      main: [
        rulesOf(entry.rules),
        entry.text !== null &&
          part(
            "As approved",
            null,
            h("div.card.file", h("h4", h("bdi.path", entry.path)), h("pre.words", entry.text)),
          ),
        files.length > 0 && part("Its other files", null, h("ul.card.contents", files)),
      ],
      aside: [timelineOf(entry), part("Its latest receipt", null, factsOf(entry.facts))],
    });
    const isAlone = entry.history.length === 1;
    const effect = isAlone
      ? "Undoing its approval takes it away from every agent."
      : "To undo an earlier change, open it in the history.";
    return {
      body,
      actions: latest?.can_undo
        ? [
            h("p", effect),
            undoButton(latest, isAlone ? "Undo its approval" : "Undo the latest change"),
          ]
        : [],
    };
  }
}
