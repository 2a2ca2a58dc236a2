"""Noting what became of a lesson: a line appended to a local log, which holds no one's words.

This is on the hook's path, so it takes no lock and imports next to nothing. `events` reads it.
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
    if ids := list(ids):
        project = layout.opened_from or ""
        _append(layout, [when or time.time(), what, ids, session or "", user or "", project])


def add(layout: Layout, events: Iterable[Event]) -> None:
    if lines := [[e.time, e.what, [e.id], e.session, e.user, e.project, e.turn] for e in events]:
        _append(layout, *lines)


def events_in(line: list[Any]) -> list[Event]:
    when, what, ids, *rest = line
    session, user, project, turn = map(str, (*rest, "", "", "")[:4])
    return [Event(str(what), str(id), float(when), session, user, project, turn) for id in ids]


def _append(layout: Layout, *lines: object) -> None:
    try:
        if logs.append(layout.state / LOG, *lines) > _LONGEST_LOG:
            from refl.recall import events

            events.fold(layout)
    except (OSError, ReflError) as error:
        notify(f"This was not counted for `refl report`: {error}")
