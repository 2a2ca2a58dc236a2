"""A report, from the stores in view and what was noted in them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from refl.recall.events import Noted
from refl.recall.joined import Joined, with_joined
from refl.recall.tally import BY_A_RULE, BY_THE_HOOK, Event
from refl.recall.user_scope import UserScope
from refl.report import advice
from refl.report.advice import Advice
from refl.report.lessons import InForce, Listed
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
    lessons_left_out: int = 0  # by a limit. They have no advice, but are in every total.
    stopped: int = 0  # calls, by all lessons in force, as are the next two
    asked: int = 0
    warned: int = 0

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
    limit: int | None = None,
) -> Report:
    user = (scope.user or "") if scope else None
    noted = [Noted(layout, *period.seconds, user) for layout in layouts]
    events = [each for store in noted for each in store.all_but_served()]
    projects = in_view(layouts[0].root, folder)
    here = [
        each
        for each in (*events, *(start for store in noted for start in store.session_starts()))
        if not each.project or projects is None or each.project in projects
    ]

    def with_lessons(joined: Joined) -> Report:
        in_force = InForce(layouts, joined, scope, folder)
        lessons, left_out = _foremost(in_force, noted, events, limit)
        unused = () if exported else advice.for_unused(lessons, in_force, layouts)
        ids = {*in_force.ids, *in_force.later_ids}
        stopped, asked, warned, _ = _numbers([each for each in events if each.id in ids])
        return Report(
            lessons=list(map(_counted, lessons)),
            weeks=weeks_of(here, period),
            advice=[*advice.for_repeats(lessons), *unused],
            since=period.since,
            until=period.until,
            hook_connected=hook_connected,
            exported=exported,
            sessions_served=_sessions([each for each in here if each.what in BY_THE_HOOK]),
            sessions_read=_sessions([each for each in here if each.what not in BY_THE_HOOK]),
            lessons_left_out=left_out,
            stopped=stopped,
            asked=asked,
            warned=warned,
        )

    return with_joined(layouts, None, folder, with_lessons)


def _foremost(
    in_force: InForce, noted: list[Noted], events: list[Event], limit: int | None
) -> tuple[list[Listed], int]:
    """Those that matter most first, and how many are left out. Only their files are read."""
    served, by_id = _times_served(noted, in_force.later_ids), defaultdict(list)
    for each in events:
        by_id[in_force.later_ids.get(each.id, each.id)].append(each)

    def weight(id: str) -> tuple[int, ...]:
        if id not in by_id:
            return 0, 0, 0, served[id]
        stopped, asked, warned, again = _numbers(by_id[id])
        return again, stopped, asked + warned, served[id]

    lessons, left_out = list[Listed](), len(in_force.ids)
    for row in in_force.with_ids(sorted(in_force.ids, key=weight, reverse=True)):
        if len(lessons) == limit:
            return lessons, left_out
        left_out -= 1
        if lesson := in_force.read(row, served[row.id], by_id.get(row.id, [])):
            lessons.append(lesson)
    return lessons, 0


def _times_served(noted: list[Noted], later_ids: dict[str, str]) -> Counter[str]:
    served = Counter[str]()
    for store in noted:
        served.update(store.times_served())
    for id in set(later_ids.values()):  # a session may have had it from both stores
        ids = [id, *(earlier for earlier, later in later_ids.items() if later == id)]
        served[id] = len({each for store in noted for each in store.sessions_served(ids)})
    return served


def _numbers(events: list[Event]) -> list[int]:
    """Stopped, asked, warned, and said again."""
    calls = [sum(each.times for each in events if each.what == what) for what in BY_A_RULE]
    return [*calls, turns_in(each for each in events if each.what == "corrected")]


def _counted(lesson: Listed) -> Lesson:
    stopped, asked, warned, again = _numbers(lesson.events)
    return Lesson(
        id=lesson.indexed.id,
        summary=one_line(lesson.entry.text, 200),
        served=lesson.served,
        stopped=stopped,
        asked=asked,
        warned=warned,
        corrected_again=again,
        enforced=bool(lesson.entry.enforce),
        audience="private" if is_personal(lesson.layout.root) else "shared",
        user=lesson.entry.user,
    )


def _sessions(noted: list[Event]) -> int:
    return len({(each.session, each.user) for each in noted})
