// A change in a few words: its tags, and its row in a list.

import { h } from "../lib/dom.js";
import { ago, count, person } from "../lib/words.js";
import { tag } from "../parts/controls.js";

const KINDS = { forget: "removal", adopt: "hand edit" };
const TONES = { approved: "good", stale: "bad", rejected: "bad" };

export const stateOf = ({ state }) => state !== "pending" && tag(state, TONES[state] ?? "warning");

export const kindOf = ({ kind }) => KINDS[kind] ?? kind;

const audienceOf = (audience) => audience && tag(audience, audience === "shared" && "accent");

/** What sets it apart in a list. */
export const placeOf = ({ audience, owner }) => [audienceOf(audience), owner && tag(owner)];

/** For whom, where and how long it holds. */
export const termsOf = ({ audience, terms }) => [
  audienceOf(audience),
  terms.map((term) => tag(term)),
];

export const supportOf = (change) =>
  h("span.meta", { "data-tone": change.is_repeated && "good" }, change.support);

export const approvalOf = (change) =>
  h("span.meta", `${person(change.reviewer)}, ${ago(change.approved_at)}`);

export function rowOf(change) {
  const { warnings, rules } = change;
  const blocks = warnings.some((each) => each.tone === "blocking");
  const loses = rules.some((rule) => rule.lines[0].tone === "loss");
  const tags = [
    stateOf(change),
    warnings.length > 0 &&
      (blocks ? tag("blocking", "bad") : tag(count(warnings.length, "warning"), "warning")),
    change.kind !== "memory" && tag(kindOf(change)),
    change.replaces && tag("replaces one", "warning"),
    rules.length > 0 && (loses ? tag("loses a rule", "bad") : tag("rule", "rule")),
    placeOf(change),
  ];
  return [h("p.words", change.words), h("div.tags", tags, supportOf(change))];
}
