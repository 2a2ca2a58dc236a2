"""What the counts suggest doing."""

import os
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from refl.enforce.wording import rules_for
from refl.recall import usage
from refl.recall.tally import BY_THE_HOOK, Event
from refl.report.lessons import InForce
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


def for_repeats(lessons: list[InForce]) -> Iterator[Advice]:
    """Only what was said since a lesson's last change, so that advice ends when it is taken."""

    def repeats(lesson: InForce) -> int:
        said = (each for each in lesson.events if each.what == "corrected")
        return turns_in(e for e in said if e.time >= lesson.indexed.changed)

    for lesson in sorted(filter(repeats, lessons), key=repeats, reverse=True):
        id, times = lesson.indexed.id, count(repeats(lesson), "time")
        reword = f'refl remember "NEW WORDS" --supersedes {id}'
        if lesson.entry.enforce:
            yield Advice("reword", id, f"said again {times}, though it has a rule", reword)
        elif rules_for(lesson.entry.text):
            why = f"said again {times}, and a rule can check it"
            yield Advice("enforce", id, why, f"refl enforce {id}")
        else:
            yield Advice("reword", id, f"said again {times}, and its words give no rule", reword)


def for_unused(lessons: list[InForce], noted: Mapping[Layout, list[Event]]) -> Iterator[Advice]:
    """One with a rule stays: it is at work in each call, and a quiet guard is not a useless one."""
    uses = {layout: usage.counts(layout) for layout in noted}
    of_a_project = {layout for layout in noted if belongs_to_project(layout.root)}
    sessions = _sessions(noted)
    for lesson in lessons:
        indexed, layout = lesson.indexed, lesson.layout
        is_used = lesson.events or indexed.usage_key in uses[layout]
        if is_used or lesson.entry.enforce or indexed.pinned or indexed.expires:
            continue
        # Counts are local, so in a new clone the clock starts when the file arrives.
        arrived = max(indexed.changed, os.lstat(layout.root / indexed.path).st_mtime)
        chances = {
            (each.session, each.user): each.time
            for source, each in sessions
            if each.time >= arrived and lesson.entry.user in (None, each.user)
            if source in of_a_project
            or (layout not in of_a_project and indexed.project in (None, each.project))
        }
        days = int((time.time() - min(chances.values(), default=time.time())) / _DAY)
        if days >= FAIR_DAYS and len(chances) >= FAIR_SESSIONS:
            why = f"never served in {len(chances)} sessions over {days} days"
            yield Advice("retire", indexed.id, why, f"refl forget {indexed.id}")


def _sessions(noted: Mapping[Layout, list[Event]]) -> list[tuple[Layout, Event]]:
    """One event of each session in which the hook was at work."""
    found = {
        (layout, each.session, each.user): (layout, each)
        for layout, events in noted.items()
        for each in events
        if each.what in BY_THE_HOOK
    }
    return list(found.values())
