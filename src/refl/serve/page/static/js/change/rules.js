// A change's rules in words, and what they would have stopped.

import * as api from "../lib/api.js";
import { fill, h, prose } from "../lib/dom.js";
import { capital } from "../lib/words.js";
import { part } from "../parts/controls.js";

/** The replay takes a moment, so it follows. `route` is where to get it, if it is wanted. */
export function rulesOf(rules, { route, signal, control, end } = {}) {
  if (!rules.length) return null;
  const places = rules.map(
    (rule) =>
      route &&
      rule.is_readable &&
      h("div.replay", h("p.small.quiet", "Replaying it over recorded sessions…")),
  );
  if (route) replay(route, signal, places);
  return part(
    rules.length > 1 ? "Its rules" : "Its rule",
    control,
    rules.map((rule, at) => ruleOf(rule, at === rules.length - 1 && end, places[at])),
  );
}

function ruleOf({ lines: [first, ...details] }, end, place) {
  const label =
    first.label === "rule" || first.text.startsWith("No longer") ? "" : `${capital(first.label)}: `;
  const facts = details.map(({ label, text, tone }) => [
    h("dt", capital(label)),
    h("dd.words", { "data-tone": tone }, prose(text)),
  ]);
  return h(
    "div.card.rule",
    h("div.says", { "data-tone": first.tone }, h("p.words", label, prose(first.text))),
    details.length > 0 && h("div", h("dl.facts", facts)),
    end,
    place,
  );
}

async function replay(route, signal, places) {
  const found = await api
    .get(route, {}, signal)
    .catch((error) => places.map(() => ({ words: `not run. ${error.message}`, stops: [] })));
  for (const [at, place] of places.entries()) {
    if (!place) continue;
    const { words, stops, more } = found[at];
    const calls = stops.map(({ day, what }) =>
      h("li", h("span.quiet", day), h("span.words", what)),
    );
    fill(
      place,
      h("p.small", h("b", "Replay: "), words),
      h("ul", calls),
      more && h("p.small.quiet", prose(more)),
    );
  }
}
