"""Noting what became of a lesson. No one's words are in it, and `events` reads it.

This is on the hook's path: without a database it appends to a log, and imports next to nothing.
"""

import time
from collections.abc import Iterable
from typing import Any, NamedTuple

from refl.errors import ReflError
from refl.notices import notify
from refl.recall import logs
from refl.store.layout import Layout

LOG = "tally.log"
BY_A_RULE = ("stopped", "asked", "warned")
BY_THE_HOOK = ("served", *BY_A_RULE)

_LONGEST_LOG = 200_000  # bytes
_NOT_COUNTED = "This was not counted for `refl report`"


class Event(NamedTuple):
    # Of a lesson: one of BY_THE_HOOK, or `corrected` when a person said it again.
    # Of a person's turn, with no `id`: `spoke`, or `correction`.
    what: str
    id: str
    time: float
    session: str
    user: str = ""
    project: str = ""
    turn: str = ""  # a digest, so that a turn counts once however often it is read
    times: int = 1


def note(
    layout: Layout,
    what: str,
    ids: Iterable[str],
    session: str | None,
    when: float | None = None,
    *,
    user: str | None = None,
) -> None:
    """`what` is served, stopped, asked, warned or corrected. `layout` is the entries' store."""
    if not (ids := list(ids)):
        return
    line = [when or time.time(), what, ids, session or "", user or "", layout.opened_from or ""]
    try:
        if layout.database:
            from refl.recall.postgres import waiting_counts

            waiting_counts.add(layout, events=events_in(line))
        else:
            _append(layout, line)
    except (OSError, ReflError) as error:
        notify(f"{_NOT_COUNTED}: {error}")


def add(layout: Layout, events: Iterable[Event]) -> None:
    """What `learn` read. If a database cannot take it, that is raised, so that a job runs again."""
    if not (events := list(events)):
        return
    if layout.database:
        from refl.recall import counts

        counts.of(layout).add({}, events)
        return
    try:
        _append(
            layout,
            *([e.time, e.what, [e.id], e.session, e.user, e.project, e.turn] for e in events),
        )
    except (OSError, ReflError) as error:
        notify(f"{_NOT_COUNTED}: {error}")


def events_in(line: list[Any]) -> list[Event]:
    when, what, ids, *rest = line
    session, user, project, turn = map(str, (*rest, "", "", "")[:4])
    return [Event(str(what), str(id), float(when), session, user, project, turn) for id in ids]


def _append(layout: Layout, *lines: object) -> None:
    if logs.append(layout.state / LOG, *lines) > _LONGEST_LOG:
        from refl.recall.embedded.counts import EmbeddedCounts

        EmbeddedCounts(layout).fold_events()
