// The report's charts. Widths are percentages, so that they fit any screen and the text stays sharp.

import { h, svg } from "../lib/dom.js";
import { count, number } from "../lib/words.js";

const HEIGHT = 160;
const TOP = 8;
const MOST_LABELS = 8;
const FEWEST_SLOTS = 8; // or two weeks would be two slabs

const weekOf = (start) =>
  new Date(`${start}T12:00`).toLocaleDateString("en", { month: "short", day: "numeric" });

export function weeksChart(weeks) {
  const step = roundStep(Math.max(...weeks.map((week) => week.corrections)) / 4);
  const y = (value) => TOP + HEIGHT - (value / (4 * step)) * HEIGHT;
  const slot = 100 / Math.max(weeks.length, FEWEST_SLOTS);
  const every = Math.ceil(weeks.length / MOST_LABELS);
  const grid = [0, 1, 2, 3, 4].map((line) => [
    svg("line", { x1: 0, x2: "100%", y1: y(line * step), y2: y(line * step) }),
    svg("text", { x: -8, y: y(line * step) + 4, "text-anchor": "end" }, compact(line * step)),
  ]);
  const bars = weeks.map((week, at) => {
    const bar = (look, from, to) =>
      to > from &&
      svg(`rect.${look}`, {
        x: `${(at + 0.2) * slot}%`,
        width: `${0.6 * slot}%`,
        y: y(to),
        height: y(from) - y(to),
      });
    const middle = { x: `${(at + 0.5) * slot}%`, "text-anchor": "middle" };
    const back = (weeks.length - 1 - at) / every;
    return svg(
      "g",
      svg("title", described(week)),
      bar("repeats", 0, week.repeats),
      bar("others", week.repeats, week.corrections),
      !week.sessions && svg("text", { ...middle, y: y(0) - 4 }, "·"),
      Number.isInteger(back) &&
        svg(back % 2 ? "text.wide-only" : "text", { ...middle, y: y(0) + 20 }, weekOf(week.start)),
    );
  });
  const label = `Corrections in each of ${count(weeks.length, "week")}. The table below has the numbers.`;
  return svg(
    "svg.chart",
    { height: TOP + HEIGHT + 26, role: "img", "aria-label": label },
    grid,
    bars,
  );
}

export function legend() {
  const key = (look, text) =>
    h(
      "span",
      svg(
        "svg",
        { width: 10, height: 10, "aria-hidden": "true" },
        svg(`rect.${look}`, { width: 10, height: 10, rx: 2 }),
      ),
      text,
    );
  return h("div.legend", key("repeats", "Repeats"), key("others", "Other corrections"));
}

/** A number with a bar beside it, which is full at `most`. Null is "not counted". */
export function measure(value, most, look) {
  const width = value ? Math.max((48 * value) / most, 2) : 0;
  const bar = svg(
    "svg",
    { width: 48, height: 8, "aria-hidden": "true" },
    svg(`rect.${look}`, { width, height: 8, rx: 2 }),
  );
  return [value === null ? h("span.quiet", { title: "Not counted" }, "–") : number(value), bar];
}

function described({ start, sessions, corrections, repeats }) {
  if (!sessions) return `Week of ${weekOf(start)}: no session was read`;
  return `Week of ${weekOf(start)}: ${count(corrections, "correction")} in ${count(sessions, "session")}, with ${count(repeats, "repeat")}`;
}

/** The smallest of 1, 2, 3, 5, 10, 20... that is at least `least`. */
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(Math.max(least, 1)));
  return [1, 2, 3, 5, 10].map((factor) => factor * power).find((step) => step >= least);
}

const compact = (value) => value.toLocaleString("en", { notation: "compact" });
