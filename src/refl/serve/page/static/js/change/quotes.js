// Where a change came from: each quote, among the turns that were said around it.

import * as api from "../lib/api.js";
import { append, fill, h } from "../lib/dom.js";
import { count } from "../lib/words.js";
import { button, part } from "../parts/controls.js";
import { acting } from "../parts/toast.js";

const FIRST_SHOWN = 3;

/** `route` gives the turns around a quote. The first quote's come with the change. */
export function quotesOf({ quotes, support }, route) {
  if (!quotes.length) return null;
  const sourceOf = (quote) => source(quote, route);
  const section = part(
    "Where it came from",
    h("span.meta", support),
    quotes.slice(0, FIRST_SHOWN).map(sourceOf),
  );
  const rest = quotes.slice(FIRST_SHOWN);
  const showRest = ({ currentTarget }) => currentTarget.replaceWith(...rest.map(sourceOf));
  return append(
    section,
    rest.length > 0 &&
      button(`Show ${count(rest.length, "more quote")}`, showRest, { look: "small" }),
  );
}

function source(quote, route) {
  const element = h("figure.source", { tabindex: -1 });
  const place = h(
    "figcaption.meta.words",
    [quote.session, quote.turn && `turn ${quote.turn}`].filter(Boolean).join(", "),
  );
  const draw = (turns) => {
    const around =
      !turns &&
      route &&
      quote.turn &&
      button("Show the turns around it", open, { look: "link.small" });
    const isGone =
      turns?.length === 0 && quote.turn && h("p.meta", "The turns around it are not recorded.");
    // The quote is the proposer's word, so it is shown by itself unless the record bears it out.
    const alone = !turns?.some((turn) => turn.parts.length > 1) && {
      speaker: "Quote",
      parts: ["", quote.quote],
      is_quoted: true,
    };
    fill(
      element,
      h("div.turns", [...(turns ?? []), alone].filter(Boolean).map(turnOf)),
      place,
      around,
      isGone,
    );
  };
  const open = () =>
    acting(async () => {
      draw(await api.get(route, { quote: quote.number }));
      element.focus();
    });
  draw(quote.turns);
  return element;
}

/** The second of a turn's parts is the quote. `brief` holds the parts of a long one, shortened. */
function turnOf({ speaker, role, parts, brief, is_quoted: isQuoted }) {
  const wordsOf = (all) => all.map((text, at) => (at === 1 ? h("mark", text) : text));
  const words = h("blockquote.words", { tabindex: -1 }, wordsOf(brief ?? parts));
  const showAll = ({ currentTarget }) => {
    fill(words, wordsOf(parts)).focus({ preventScroll: true });
    currentTarget.remove();
  };
  const look = isQuoted ? ".quoted" : role === "tool" ? ".tool" : "";
  return h(
    `div.turn${look}`,
    h("b", speaker),
    words,
    brief && button("Show more", showAll, { look: "link.small" }),
  );
}
