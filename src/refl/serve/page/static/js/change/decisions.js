// Approving and rejecting, for one change or many, and taking that back.

import { current, go, to } from "../lib/address.js";
import * as api from "../lib/api.js";
import { capital, count, short } from "../lib/words.js";
import { decided, tell } from "../parts/toast.js";

/** Tells of "decided", when the counts are out of date, and of "undone", when lists are too. */
export const store = new EventTarget();

/** Each as it is now: read and scanned again, and followed through an edit. */
export function readAgain(changes, replay = false) {
  return api.post(`v1/review/read-again?replay=${replay}`, {
    ids: changes.map((change) => change.id),
  });
}

/** Approves those that are still as they were shown. Resolves to their ids. */
export async function approve(shown, reason = null) {
  const now = await readAgain(shown);
  const differences = shown.map((change, at) => difference(change, now[at]));
  const wanted = shown
    .filter((_, at) => !differences[at])
    .map(({ id, sha256 }) => ({ id, sha256 }));
  const { results } = wanted.length
    ? await api.post("v1/decisions", { approve: wanted, reason })
    : { results: [] };
  return report("approved", shown, results, differences.filter(Boolean));
}

export async function reject(shown, reason = null) {
  const { results } = await api.post("v1/decisions", {
    reject: shown.map(({ id }) => ({ id, reason })),
  });
  return report("rejected", shown, results, []);
}

/** More evidence is no difference: it alters neither what lands nor the case against it. */
function difference(was, now) {
  if (!now) return `${was.id} is gone.`;
  if (now.id !== was.id)
    return `${was.id} was edited or refreshed elsewhere, and is now ${now.id}.`;
  if (now.state === "stale") return `${now.id} has gone stale since it was shown.`;
  if (now.state !== "pending") return `${now.id} was already ${now.state}.`;
  const isSame = JSON.stringify(now.warnings) === JSON.stringify(was.warnings);
  return isSame ? null : `${now.id} has other warnings since it was shown.`;
}

function report(outcome, shown, results, differences) {
  const ids = results.filter((each) => each.status === outcome).map((each) => each.id);
  const done = shown.filter((change) => ids.includes(change.id));
  const failures = results.filter((each) => each.status !== outcome).map((each) => each.message);
  const problems = [...differences, ...failures];
  const numbers =
    shown.length > 1 ? `${done.length} ${outcome}, ${problems.length} not` : `Not ${outcome}`;
  const text = problems.length
    ? `${numbers}: ${problems.join(" ")}`
    : `${capital(outcome)} ${named(done)}`;
  const tone = problems.length ? "warning" : outcome === "approved" ? "good" : "";
  if (done.length) decided(text, tone, () => takeBack(outcome, done));
  else tell(text, tone);
  store.dispatchEvent(new Event("decided"));
  return ids;
}

async function takeBack(outcome, changes) {
  const [first] = await api.post("v1/review/take-back", {
    ids: changes.map((change) => change.id),
  });
  tell(`No longer ${outcome}: ${named(changes)}`);
  store.dispatchEvent(new Event("undone"));
  const { screen, filters } = current();
  go(to("queue", first, screen === "queue" ? filters : {}));
}

const named = (changes) =>
  changes.length > 1 ? `${count(changes.length, "change")}.` : `“${short(changes[0].words, 50)}”`;
