"""What the counts suggest doing."""

import os
import time
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from refl.enforce.wording import rules_for
from refl.formats.memory import SHARED, folder_for
from refl.recall import usage
from refl.recall.tally import BY_THE_HOOK, Event
from refl.report.lessons import Listed
from refl.report.weeks import turns_in
from refl.store.layout import Layout
from refl.store.project import belongs_to_project
from refl.text import count

# The chance that a lesson must have had, before it is called unused.
FAIR_DAYS, FAIR_SESSIONS = 30, 20
_DAY = 86_400


@dataclass(frozen=True)
class Advice:
    action: str  # enforce, reword or retire
    id: str
    why: str
    command: str

    def to_json(self) -> dict[str, Any]:
        return vars(self)


def for_repeats(lessons: list[Listed]) -> Iterator[Advice]:
    """Only what was said since a lesson's last change, so that advice ends when it is taken."""
    recent = ((_repeats(each, each.indexed.changed), each) for each in lessons)
    for times, lesson in sorted(recent, key=lambda pair: -pair[0]):
        if not times:
            break
        id, said = lesson.indexed.id, f"said again {count(times, 'time')}"
        if times < _repeats(lesson):
            said += " since it last changed"
        reword = f'refl remember "NEW WORDS" --supersedes {id}'
        if lesson.entry.enforce:
            yield Advice("reword", id, f"{said}, though it has a rule", reword)
        elif rules_for(lesson.entry.text):
            yield Advice("enforce", id, f"{said}, and a rule can check it", f"refl enforce {id}")
        else:
            yield Advice("reword", id, f"{said}, and its words give no rule", reword)


def for_unused(lessons: list[Listed], noted: Mapping[Layout, list[Event]]) -> Iterator[Advice]:
    """One with a rule stays: it is at work in each call, and a quiet guard is not a useless one."""
    uses = {layout: usage.counts(layout) for layout in noted}
    sessions_for = cache(partial(_sessions_for, noted))
    for layout, indexed, entry, events in lessons:
        is_used = events or indexed.usage_key in uses[layout]
        if is_used or entry.enforce or indexed.pinned or indexed.expires:
            continue
        # Counts are local, so in a new clone the clock starts when the file arrives.
        arrived = max(indexed.changed, os.lstat(layout.root / indexed.path).st_mtime)
        starts = sessions_for(layout, indexed.scope, indexed.project)
        first = bisect_left(starts, arrived)
        if (sessions := len(starts) - first) < FAIR_SESSIONS:
            continue
        if (days := int((time.time() - starts[first]) / _DAY)) >= FAIR_DAYS:
            why = f"never served in {sessions} sessions over {days} days"
            yield Advice("retire", indexed.id, why, f"refl forget {indexed.id}")


def _repeats(lesson: Listed, since: float = 0) -> int:
    return turns_in(e for e in lesson.events if e.what == "corrected" and e.time >= since)


def _sessions_for(
    noted: Mapping[Layout, list[Event]], store: Layout, scope: str, project: str | None
) -> list[float]:
    """The start of each session in which the hook could have served such a lesson."""
    is_local = {each: belongs_to_project(each.root) for each in noted}
    starts: dict[tuple[str, str], float] = {}
    for source, events in noted.items():
        for each in events:
            is_there = is_local[source] or (not is_local[store] and project in (None, each.project))
            is_theirs = scope in (SHARED, folder_for(each.user or None))
            if each.what in BY_THE_HOOK and is_there and is_theirs:
                key = each.session, each.user
                starts[key] = min(each.time, starts.get(key, each.time))
    return sorted(starts.values())
