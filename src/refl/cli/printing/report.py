"""The report as text: a table of lessons, a chart of corrections, and what to do."""

import math
import shlex
import shutil
import sys

from refl.cli.printing.output import cut, paint, say, wrapped
from refl.report.caveats import first_steps, known_counts, not_counted
from refl.report.counting import Lesson, Report
from refl.report.weeks import Week
from refl.text import count

_MOST_LESSONS, _MOST_WEEKS, _MOST_ADVICE = 15, 8, 4
_BEFORE_TEXT, _LONGEST_BAR = 38, 30  # columns
_WIDTH = 80  # also in a pipe, since a report is pasted and mailed


def print_report(report: Report, store: str | None) -> None:
    """`store` is the one that was named, which the suggested commands must name too."""
    say(f"{count(len(report.lessons), 'lesson')} in force{_period(report)}", bold=True)
    if report.lessons:
        _print_lessons(report)
    if report.weeks:
        _print_weeks(report.weeks)
    _print_what_was_not_counted(report)
    _print_advice(report, f" --store {shlex.quote(store)}" if store else "")


def _period(report: Report) -> str:
    ends = (("from", report.since), ("to", report.until))
    named = " ".join(f"{word} {time:%Y-%m-%d}" for word, time in ends if time)
    return f", counted {named}" if named else ""


def _print_lessons(report: Report) -> None:
    shown = report.lessons
    if len(shown) > _MOST_LESSONS:
        shown = list(filter(_was_counted, shown))[:_MOST_LESSONS]
    if shown:
        print()
        say(f"{'':14}served  stopped   said", dim=True)
        say(f"{'id':<12}sessions    calls  again  lesson", dim=True)
    for each in shown:
        served, stopped, again = ("-" if n is None else n for n in known_counts(each, report))
        numbers = f"{served:>8}{stopped:>9}"
        text = f"[{each.user}] {each.summary}" if each.user else each.summary
        print(
            paint(each.id, fg="yellow") + numbers,
            paint(f"{again:>5}", **({"fg": "red"} if each.corrected_again else {})),
            cut(text, _width() - _BEFORE_TEXT),
            sep="  ",
        )
    if rest := report.lessons[len(shown) :]:
        idle = sum(not _was_counted(each) for each in rest)
        if shown:
            _note(f"and {len(rest)} more, {idle} of them with no counts; --json lists all")
        else:
            _note("None has any counts; --json lists them.")
    if asked := sum(each.asked for each in report.lessons):
        _note(f"Rules also asked you about {count(asked, 'call')}.")
    if warned := sum(each.warned for each in report.lessons):
        _note(f"Rules also let {count(warned, 'call')} through with a warning.")


def _print_weeks(weeks: list[Week]) -> None:
    shown = weeks[-_MOST_WEEKS:]
    repeat, other = "█░" if (sys.stdout.encoding or "").lower().startswith("utf") else "#."
    room = min(_width() - _BEFORE_TEXT - 2, _LONGEST_BAR)  # both parts of a bar are rounded up
    scale = min(room / max(1, *(each.corrections for each in shown)), 2)
    _heading("Corrections each week")
    say("week of     sessions    all  repeats", dim=True)
    for each in shown:
        repeats = math.ceil(each.repeats * scale)
        others = math.ceil((each.corrections - each.repeats) * scale)
        numbers = (each.corrections, each.repeats) if each.sessions else ("-", "-")
        bar = paint(repeat * repeats, fg="red") + paint(other * others, dim=True)
        print(f"{each.start}{each.sessions:>10}{numbers[0]:>7}{numbers[1]:>9}  {bar}".rstrip())
    if earlier := len(weeks) - len(shown):
        _note(f"and {count(earlier, 'earlier week')}, which --json lists")
    _note(
        f"A correction is a turn that objects to the agent's work or gives it a rule. A repeat "
        f"({repeat}) says a lesson that was already approved."
    )


def _print_what_was_not_counted(report: Report) -> None:
    if lines := list(not_counted(report)):
        print()
    for line in lines:
        _note(line, fg="yellow")


def _print_advice(report: Report, store: str) -> None:
    _heading("What to do")
    summaries = {each.id: each.summary for each in report.lessons}
    repeated = [each for each in report.advice if each.action != "retire"]
    unused = [each for each in report.advice if each.action == "retire"]
    for kind in (repeated, unused):
        for each in kind[:_MOST_ADVICE]:
            say(f"{each.action.capitalize()}: {cut(summaries[each.id], _width() - 10)}")
            say(f"  {each.why}", dim=True)
            print(f"  {paint(each.command + store, fg='cyan')}")
        if len(kind) > _MOST_ADVICE:
            _note(f"and {len(kind) - _MOST_ADVICE} more like these, which --json lists")
    steps = list(first_steps(report))
    for why, command in steps:
        print(f"{why}:\n  {paint(command + store, fg='cyan')}")
    if not (report.advice or steps):
        say("Nothing, by these counts.")


def _was_counted(lesson: Lesson) -> bool:
    return any((lesson.served, lesson.stopped, lesson.asked, lesson.warned, lesson.corrected_again))


def _heading(text: str) -> None:
    print()
    say(text, bold=True)


def _note(text: str, fg: str | None = None) -> None:
    for line in wrapped(text, _width()).split("\n"):
        say(line, fg=fg, dim=not fg)


def _width() -> int:
    return max(shutil.get_terminal_size().columns, 60) if sys.stdout.isatty() else _WIDTH
