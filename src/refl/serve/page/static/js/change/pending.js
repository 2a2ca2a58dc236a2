// What can be done with the change that is open in the queue.

import { to } from "../lib/address.js";
import * as api from "../lib/api.js";
import { h } from "../lib/dom.js";
import { button, iconButton, note } from "../parts/controls.js";
import { afterReading } from "../parts/reading.js";
import { acting, tell } from "../parts/toast.js";
import { approve, reject, store } from "./decisions.js";
import { edit } from "./editor.js";
import { whyRejected, whySafe } from "./reasons.js";
import { sheetOf } from "./sheet.js";

const AUDIENCES = {
  private: {
    button: "Share with the team",
    moved: "Now for the team, quotes too.",
    effect: "Approving commits it to your own store.",
  },
  shared: {
    button: "Make private",
    moved: "Now for you alone.",
    effect: "Approving commits it to the project’s store, quotes too.",
  },
};

/** The library's next step is a command, and here there is a button. */
function withAWayOut(error) {
  if (error.message.includes(" conflicts in ")) error.nextStep = "Edit shows both versions.";
  throw error;
}

/** `queue` is told what becomes of the change. `news` says why it is not the one asked for. */
export function openChange(change, queue, signal, news) {
  const route = `v1/changes/${change.id}`;
  const own = `v1/review/changes/${change.id}`;
  const can = (way) => change.can.includes(way);
  const action = (label, run, options) => button(label, () => acting(run), options);
  const isBlocked = change.warnings.some((each) => each.tone === "blocking");
  const notice = news && note(news, "warning");

  async function settle(decision) {
    const ids = await decision;
    if (ids.length) queue.drop(ids);
    else if (queue.id === change.id) await queue.loadDetail();
  }

  async function restaged(staging, message) {
    const result = await staging;
    if (!result) return;
    const [next] = result.staged;
    tell(next ? message : `${result.skipped[0].reason}.`);
    store.dispatchEvent(new Event("decided"));
    await queue.follow(change.id, next?.id);
  }

  async function approveIt() {
    const reason = isBlocked ? await whySafe(change) : null;
    if (reason !== undefined) await settle(approve([change], reason));
  }

  async function rejectWithReason() {
    const reason = await whyRejected();
    if (reason) await settle(reject([change], reason));
  }

  async function reopen() {
    await api.post(`${route}/reopen`);
    tell("It is pending again.");
    store.dispatchEvent(new Event("decided"));
    await (queue.filters.status === "rejected" ? queue.drop([change.id]) : queue.reload());
  }

  if (change.state === "rejected") {
    const actions = [
      h("p", "It is not proposed again, unless you reopen it."),
      action("Reopen", reopen),
    ];
    return { body: sheetOf(change, signal, { notice }), actions };
  }
  if (change.reviewer) {
    const actions = [
      h("p", `It was already ${change.state}.`),
      h("a.button", { href: to("history", change.id) }, "Open it in the history"),
    ];
    return { body: sheetOf(change, signal, { notice }), actions };
  }

  const audience = AUDIENCES[change.audience];
  const small = (key) => ({ look: "link.small", key });
  const { end, control } = afterReading(isBlocked ? "Approve…" : "Approve", "a", () =>
    acting(approveIt),
  );
  const move = () => restaged(api.post(`${own}/switch-audience`), audience.moved);
  const omit = () => restaged(api.post(`${own}/omit-rules`), "Now only a lesson, with no rule.");
  const refresh = () =>
    restaged(
      api.post(`${route}/refresh`).catch(withAWayOut),
      `Refreshed from ${change.id}: its files had changed since.`,
    );
  const isStale = change.state === "stale";
  const body = sheetOf(change, signal, {
    notice,
    end,
    moveButton: can("who sees it") && action(audience.button, move, small("w")),
    omitButton: can("omit rule") && action("Omit the rule", omit, small("o")),
  });
  const actions = [
    h(
      "p",
      isStale
        ? "Refresh it to fit the store as it is now."
        : (audience?.effect ?? "Approving commits it to git."),
    ),
    can("edit") &&
      action("Edit", () => restaged(edit(change), "Edited. This is your version."), { key: "e" }),
    h(
      "div.joined",
      action("Reject", () => settle(reject([change])), { key: "r" }),
      iconButton("reason", "Reject with a reason", () => acting(rejectWithReason), {
        look: "square",
        key: "R",
      }),
    ),
    isStale ? action("Refresh", refresh, { look: "primary", key: "g" }) : change.files && control,
  ];
  return { body, actions };
}
