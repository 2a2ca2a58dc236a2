"""A report, from the stores in view and what was noted in them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from refl.recall import events
from refl.recall.tally import BY_A_RULE, BY_THE_HOOK, Event
from refl.recall.user_scope import UserScope
from refl.report import advice
from refl.report.advice import Advice
from refl.report.lessons import Listed, in_force
from refl.report.period import Period
from refl.report.weeks import Week, turns_in, weeks_of
from refl.store.layout import Layout, is_personal
from refl.store.project import in_view
from refl.text import one_line


@dataclass(frozen=True)
class Lesson:
    id: str
    summary: str
    served: int  # sessions
    stopped: int  # calls, as are the next two
    asked: int
    warned: int
    corrected_again: int  # turns
    enforced: bool
    audience: str
    user: str | None

    def to_json(self) -> dict[str, Any]:
        return vars(self)


@dataclass(frozen=True)
class Report:
    lessons: list[Lesson]  # those that matter most come first
    weeks: list[Week]
    advice: list[Advice]
    since: datetime | None
    until: datetime | None
    hook_connected: bool  # if not, no call is counted, and only what MCP and the SDKs serve
    exported: bool  # some agent reads lessons from a file of its own, where no use is counted
    sessions_served: int
    sessions_read: int  # by `learn`, which is what counts corrections

    def to_json(self) -> dict[str, Any]:
        return vars(self)


def report(
    layouts: Sequence[Layout],
    period: Period,
    scope: UserScope | None,
    folder: Path,
    *,
    hook_connected: bool,
    exported: bool,
) -> Report:
    everything = {layout: events.of(layout) for layout in layouts}
    lessons = in_force(everything, scope, folder)
    projects = in_view(layouts[0].root, folder)

    def counts(event: Event) -> bool:
        return period.has(event.time) and (not scope or event.user == (scope.user or ""))

    here = [
        each
        for noted in everything.values()
        for each in filter(counts, noted)
        if not each.project or projects is None or each.project in projects
    ]
    own = [each._replace(events=list(filter(counts, each.events))) for each in lessons]
    unused = () if exported else advice.for_unused(lessons, everything)
    return Report(
        lessons=sorted(map(_counted, own), key=_weight, reverse=True),
        weeks=weeks_of(here, period),
        advice=[*advice.for_repeats(own), *unused],
        since=period.since,
        until=period.until,
        hook_connected=hook_connected,
        exported=exported,
        sessions_served=_sessions([each for each in here if each.what in BY_THE_HOOK]),
        sessions_read=_sessions([each for each in here if each.what not in BY_THE_HOOK]),
    )


def _counted(lesson: Listed) -> Lesson:
    def noted(what: str) -> list[Event]:
        return [each for each in lesson.events if each.what == what]

    stopped, asked, warned = (sum(each.times for each in noted(what)) for what in BY_A_RULE)
    return Lesson(
        id=lesson.indexed.id,
        summary=one_line(lesson.entry.text, 200),
        served=_sessions(noted("served")),
        stopped=stopped,
        asked=asked,
        warned=warned,
        corrected_again=turns_in(noted("corrected")),
        enforced=bool(lesson.entry.enforce),
        audience="private" if is_personal(lesson.layout.root) else "shared",
        user=lesson.entry.user,
    )


def _sessions(noted: list[Event]) -> int:
    return len({(each.session, each.user) for each in noted})


def _weight(lesson: Lesson) -> tuple[int, ...]:
    return lesson.corrected_again, lesson.stopped, lesson.asked + lesson.warned, lesson.served
