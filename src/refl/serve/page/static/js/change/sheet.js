// A change in full, whether it is pending, rejected or approved.

import { to } from "../lib/address.js";
import { h } from "../lib/dom.js";
import { capital } from "../lib/words.js";
import { note, part, tag } from "../parts/controls.js";
import { kindOf, stateOf, termsOf } from "./brief.js";
import { diffOf } from "./diff.js";
import { quotesOf } from "./quotes.js";
import { rulesOf } from "./rules.js";

const LONG_TITLE = 130;
const HASHES = ["Commit", "SHA-256"];
const LINKED = ["Undoes", "Built on"];

/** `extra` has what only some screens add: `notice`, `end`, `moveButton`, `omitButton`, `after`. */
export function sheetOf(change, signal, extra = {}) {
  const route = `v1/review/changes/${change.id}`;
  const isWaiting = ["pending", "stale"].includes(change.state);
  const tags = [
    stateOf(change),
    change.kind !== "memory" && tag(kindOf(change)),
    termsOf(change),
    extra.moveButton,
    h("span.id", change.id),
  ];
  const rules = rulesOf(change.rules, {
    route: isWaiting && `${route}/replay`,
    signal,
    control: extra.omitButton,
    end: extra.end,
  });
  return sheet({
    title: change.words,
    tags,
    notes: [extra.notice, change.warnings_in_full.map(({ text, tone }) => note(text, tone))],
    main: [diffOf(change, !rules && extra.end), rules],
    aside: [
      quotesOf(change, `${route}/turns`),
      part(change.reviewer ? "Receipt" : "Record", null, factsOf(change.facts)),
      extra.after,
    ],
    isStacked: change.files?.some((file) => file.path.startsWith("skills/")), // code needs the width
  });
}

export function sheet({ title, tags, notes, main, aside, isStacked }) {
  return h(
    "article.sheet",
    h(
      "header",
      h(title.length > LONG_TITLE ? "h2.words.long" : "h2.words", title),
      h("div.tags", tags),
    ),
    h("div.notes", notes),
    h(
      isStacked ? "div.columns.stacked" : "div.columns",
      h("div.column", main),
      h("div.column", aside),
    ),
  );
}

export function factsOf(facts) {
  return h(
    "dl.facts",
    facts.map(({ label, text, tone }) => [
      label && h("dt", capital(label)),
      h(
        HASHES.includes(label) ? "dd.hash" : "dd.words",
        { "data-tone": tone },
        linked(label, text),
      ),
    ]),
  );
}

function linked(label, text) {
  if (!LINKED.includes(label)) return text;
  return text
    .split(", ")
    .map((id, at) => [at > 0 && ", ", h("a", { href: to("history", encodeURIComponent(id)) }, id)]);
}
