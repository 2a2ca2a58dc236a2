// Whether the lessons help: what was served, stopped, and had to be said again.

import { go, to } from "../lib/address.js";
import * as api from "../lib/api.js";
import { append, fill, h } from "../lib/dom.js";
import { capital, count, number } from "../lib/words.js";
import { legend, measure, weeksChart } from "../parts/charts.js";
import { button, saying, tag } from "../parts/controls.js";
import { failed, loading, state } from "../parts/states.js";

const PERIODS = { "30d": "30 days", "90d": "90 days", "": "All time" };
const MOST_WEEKS = 52;
const FIRST_LESSONS = 15;

export class Report {
  element = h("div.scroller", { tabindex: -1 });
  #me;
  #request;
  #address;

  constructor(me) {
    this.#me = me;
  }

  async show(address) {
    this.stop();
    const { signal } = (this.#request = new AbortController());
    const { since, until, user } = (this.#address = address).filters;
    const waiting = loading();
    const hadFocus = this.element.contains(document.activeElement);
    fill(this.element, h("div.report", this.#header(since ?? "", user), waiting));
    if (hadFocus) this.element.querySelector("[aria-current]")?.focus();
    try {
      const report = await api.get("v1/review/report", { since, until, user }, signal);
      append(waiting.parentElement, sections(report));
      waiting.remove();
    } catch (error) {
      if (!signal.aborted) waiting.replaceWith(failed(error, () => this.reload()));
    }
  }

  reload() {
    return this.show(this.#address);
  }

  stop() {
    this.#request?.abort();
  }

  #header(since, user) {
    const link = ([value, label]) =>
      h(
        "a.button",
        {
          href: to("report", "", { since: value, user }),
          "aria-current": value === since && "true",
        },
        label,
      );
    const onchange = ({ target }) => go(to("report", "", { since, user: target.value.trim() }));
    const field = h("input.field", {
      value: user,
      placeholder: "Any user",
      "aria-label": "User",
      maxlength: 200,
      autocapitalize: "off",
      onchange,
    });
    return h(
      "header",
      h("h1", "Do the lessons help?"),
      !this.#me.user && field,
      h("nav.joined", { "aria-label": "Period" }, Object.entries(PERIODS).map(link)),
    );
  }
}

function sections(report) {
  if (!report.in_force && !report.weeks.length) {
    return state({
      drawing: "tray",
      title: "Nothing to count yet",
      text: "Once lessons are approved, this shows how often each was served, stopped a call, or had to be said again.",
    });
  }
  return [
    figures(report),
    h(
      "div.notes",
      report.not_counted.map((line) => saying(line, "warning")),
    ),
    report.weeks.length > 0 && weeks(report.weeks),
    report.in_force > 0 && [advice(report), lessons(report)],
  ];
}

function figures(report) {
  const all = {
    "Lessons in force": report.in_force,
    "Sessions served": report.sessions_served,
    "Calls stopped": report.stopped,
    "Said again": report.repeats,
  };
  const figure = ([label, value]) =>
    h(
      "div.card",
      h("dt", label),
      value === null ? h("dd.quiet", "Not counted") : h("dd", number(value)),
    );
  return h("dl.figures", Object.entries(all).map(figure));
}

function weeks(all) {
  const shown = all.slice(-MOST_WEEKS);
  const rowOf = (week) => [
    week.start,
    number(week.sessions),
    ...[week.corrections, week.repeats].map((each) => (week.sessions ? number(each) : "–")),
  ];
  return h(
    "section.card",
    h("div.heading", h("h2", "Corrections each week"), legend()),
    weeksChart(shown),
    h(
      "p.small.quiet",
      "A correction is a turn that objects to the agent’s work or gives it a rule. A repeat says a lesson that was already approved. A dot marks a week in which no session was read.",
    ),
    h(
      "details",
      h(
        "summary",
        all.length > shown.length ? `All ${all.length} weeks, as a table` : "As a table",
      ),
      table(["Week of", "Sessions", "All", "Repeats"], all.toReversed().map(rowOf)),
    ),
  );
}

function lessons(report) {
  const columns = { served: "others", stopped: "others", corrected_again: "repeats" };
  const most = (name) => Math.max(...report.lessons.map((each) => each[name]));
  const rows = report.lessons.map((lesson) => [
    [
      h("a.words", { href: to("entries", lesson.id) }, lesson.summary),
      lesson.enforced && tag("rule", "rule"),
      lesson.user && tag(`for ${lesson.user}`),
    ],
    ...Object.entries(columns).map(([name, look]) => measure(lesson[name], most(name), look)),
  ]);
  const drawn = table(["Lesson", "Served sessions", "Stopped calls", "Said again"], rows);
  const later = [...drawn.tBodies[0].rows].slice(FIRST_LESSONS);
  for (const row of later) row.hidden = true;
  const showAll = ({ currentTarget }) => {
    for (const row of later) row.hidden = false;
    later[0].querySelector("a").focus();
    currentTarget.remove();
  };
  const unlisted = report.in_force - report.lessons.length;
  const notes = [
    unlisted > 0 &&
      `These are the ${report.lessons.length} that matter most, of ${number(report.in_force)}.`,
    report.asked > 0 && `Rules also asked you about ${count(report.asked, "call")}.`,
    report.warned > 0 && `Rules also let ${count(report.warned, "call")} through with a warning.`,
  ].filter(Boolean);
  return h(
    "section.card",
    h("h2", "Each lesson"),
    drawn,
    later.length > 0 && button(`Show ${later.length} more`, showAll, { look: "small" }),
    notes.length > 0 && h("p.small.quiet", notes.join(" ")),
  );
}

function advice({ advice, more_advice: more, first_steps: steps }) {
  const item = ({ action, id, summary, why, command }) =>
    h(
      "li",
      tag(capital(action), action === "retire" ? "" : "warning"),
      h("a.words", { href: to("entries", id) }, summary),
      h("span.small.quiet", capital(why)),
      h("code", command),
    );
  const step = ([why, command]) => h("li", tag("Set up"), h("span", why), h("code", command));
  const list =
    advice.length || steps.length
      ? h("ul.advice", advice.map(item), steps.map(step))
      : h("p.quiet", "Nothing, by these counts.");
  return h(
    "section.card",
    h("h2", "What to do"),
    list,
    more > 0 && h("p.small.quiet", `and ${number(more)} more like these`),
  );
}

function table(headings, rows) {
  const rowOf = ([first, ...rest]) =>
    h(
      "tr",
      h("th", { scope: "row" }, first),
      rest.map((cell) => h("td", cell)),
    );
  return h(
    "table",
    h(
      "thead",
      h(
        "tr",
        headings.map((text) => h("th", { scope: "col" }, text)),
      ),
    ),
    h("tbody", rows.map(rowOf)),
  );
}
