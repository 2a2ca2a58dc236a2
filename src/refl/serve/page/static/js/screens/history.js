// Every approved change, with its receipt.

import { go, to } from "../lib/address.js";
import * as api from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count } from "../lib/words.js";
import { timelineOf, undoButton } from "../change/approved.js";
import { approvalOf, kindOf, placeOf } from "../change/brief.js";
import { store } from "../change/decisions.js";
import { sheetOf } from "../change/sheet.js";
import { button, tag } from "../parts/controls.js";
import { SESSION_FIELD, userField } from "../parts/filters.js";
import { Split } from "../parts/split.js";
import { acting, tell } from "../parts/toast.js";

export class History extends Split {
  constructor(me) {
    super("history", "the history", [...userField(me), SESSION_FIELD]);
  }

  rowContent(change) {
    const tags = [
      change.reverted_by && tag("undone", "warning"),
      change.kind !== "memory" && tag(kindOf(change)),
      placeOf(change),
    ];
    return [
      h(change.reverted_by ? "p.words.undone" : "p.words", change.summary),
      h("div.tags", tags, approvalOf(change)),
    ];
  }

  title() {
    return this.rows.total === null
      ? "History"
      : `${count(this.rows.total, "approved change")}, newest first`;
  }

  empty() {
    return {
      drawing: "tray",
      title: "Nothing approved yet",
      text: "Each approval leaves a receipt here, and can be undone alone.",
    };
  }

  async detail(id, signal) {
    const change = await api.get(`v1/review/changes/${id}`, {}, signal);
    const body = sheetOf(change, signal, {
      after: change.history?.length > 1 && timelineOf(change, change.id),
    });
    return { body, actions: actionsFor(change) };
  }
}

function actionsFor(change) {
  if (!change.reviewer)
    return [
      h("p", "This is not approved."),
      h("a.button", { href: to("queue", change.id) }, "Open it in the queue"),
    ];
  if (change.can_undo)
    return [
      h("p", "An undo is a new commit. History is never rewritten."),
      undoButton(change, "Undo this change"),
    ];
  if (!change.reverted_by) return [];
  const link = h("a", { href: to("history", change.reverted_by) }, change.reverted_by);
  return [
    h("p", "It was rolled back by ", link, "."),
    button("Review it again", () => acting(() => reopen(change))),
  ];
}

async function reopen(change) {
  const { staged, skipped } = await api.post(`v1/changes/${change.id}/reopen`);
  if (!staged.length) return tell(`Not staged: ${skipped[0].reason}`, "warning");
  store.dispatchEvent(new Event("decided"));
  go(to("queue", staged[0].id));
}
