"""What the counts suggest doing."""

import os
import time
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from refl.enforce.wording import rules_for
from refl.recall import usage
from refl.recall.events import Noted
from refl.recall.table import scopes_of
from refl.recall.tally import Event
from refl.report.lessons import InForce, Listed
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


def for_unused(
    lessons: list[Listed], in_force: InForce, layouts: Sequence[Layout]
) -> Iterator[Advice]:
    """One with a rule stays: it is at work in each call, and a quiet guard is not a useless one."""
    # These read every user's counts, so they wait until some lesson may be unused.
    uses, chances = cache(usage.counts), cache(partial(_starts_by_folder, layouts))
    sessions_for = cache(lambda *lesson: _sessions_for(chances(), *lesson))
    for layout, indexed, entry, served, events in lessons:
        if served or events or entry.enforce or indexed.pinned or indexed.expires:
            continue
        # Counts are not in git, so in a new clone the clock starts when the file arrives.
        arrived = max(indexed.changed, os.lstat(layout.root / indexed.path).st_mtime)
        if time.time() - arrived < FAIR_DAYS * _DAY:
            continue
        if indexed.id in in_force.ever_noted or indexed.usage_key in uses(layout):
            continue
        starts = sessions_for(layout, indexed.scope, indexed.project)
        first = bisect_left(starts, arrived)
        if (sessions := len(starts) - first) < FAIR_SESSIONS:
            continue
        if (days := int((time.time() - starts[first]) / _DAY)) >= FAIR_DAYS:
            why = f"never served in {sessions} sessions over {days} days"
            yield Advice("retire", indexed.id, why, f"refl forget {indexed.id}")


def _repeats(lesson: Listed, since: float = 0) -> int:
    return turns_in(e for e in lesson.events if e.what == "corrected" and e.time >= since)


def _starts_by_folder(layouts: Sequence[Layout]) -> dict[Layout, dict[str, list[Event]]]:
    """For each store and folder of entries, the sessions that can be served from that folder."""
    found: dict[Layout, dict[str, list[Event]]] = {each: defaultdict(list) for each in layouts}
    for layout in layouts:
        for each in Noted(layout).session_starts():
            for folder in scopes_of(each.user):
                found[layout][folder].append(each)
    return found


def _sessions_for(
    chances: Mapping[Layout, dict[str, list[Event]]], store: Layout, scope: str, project: str | None
) -> list[float]:
    """The start of each session in which the hook could have served such a lesson."""
    is_local = {each: belongs_to_project(each.root) for each in chances}
    starts: dict[tuple[str, str], float] = {}
    for source, by_folder in chances.items():
        for each in by_folder[scope]:
            if is_local[source] or (not is_local[store] and project in (None, each.project)):
                key = each.session, each.user
                starts[key] = min(each.time, starts.get(key, each.time))
    return sorted(starts.values())
