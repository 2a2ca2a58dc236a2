"""Noting what became of a lesson: a line appended to a local log, which holds no one's words.

This is on the hook's path, so it takes no lock and imports next to nothing. `events` reads it.
"""

import time
from collections.abc import Iterable, Sequence
from typing import NamedTuple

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
    rest = when or time.time(), session or "", user or "", layout.opened_from or ""
    add(layout, [Event(what, id, *rest) for id in ids])


def add(layout: Layout, new: Sequence[Event]) -> None:
    try:
        if new and logs.append(layout.state / LOG, *new) > _LONGEST_LOG:
            from refl.recall import events

            events.fold(layout)
    except (OSError, ReflError) as error:
        notify(f"This was not counted for `refl report`: {error}")
