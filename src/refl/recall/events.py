"""What `tally` noted, kept in a local database in which what counts once is there once."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from refl.recall import logs, tally
from refl.recall.tally import Event
from refl.store.database import open_lasting, transaction
from refl.store.layout import Layout
from refl.text import encodable

_FILE, _IF_DAMAGED = "tally.sqlite", "Delete it; only the counts of `refl report` are in it."
_MIGRATIONS = (
    """CREATE TABLE events (
        what TEXT, id TEXT, time REAL, session TEXT, user TEXT, project TEXT, turn TEXT,
        times INTEGER, slot INTEGER, PRIMARY KEY (what, id, session, user, turn, slot)
    ) WITHOUT ROWID""",
)
_ADD = """INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)
          ON CONFLICT (what, id, session, user, turn, slot)
          DO UPDATE SET times = times + excluded.times WHERE ?"""
_ALL = f"SELECT {', '.join(Event._fields)} FROM events"
_COUNTS_SESSIONS = ("served", "spoke")
_HOUR = 3600


def of(layout: Layout) -> list[Event]:
    if not _exist(layout):
        return []
    with _opened(layout) as db:
        return list(map(Event._make, db.execute(_ALL)))


def fold(layout: Layout) -> None:
    with _opened(layout):
        pass


def merge(source: Layout, into: Layout) -> None:
    """Take over what a work tree counted while it kept local state of its own."""
    with _opened(into) as db, transaction(db):
        db.executemany(_ADD, map(_row, of(source)))


def erase(layout: Layout, is_meant: Callable[[Event], bool]) -> None:
    if not _exist(layout):
        return
    with _opened(layout) as db:
        with transaction(db):
            kept = [e for e in map(Event._make, db.execute(_ALL)) if not is_meant(e)]
            db.execute("DELETE FROM events")
            db.executemany(_ADD, map(_row, kept))
        db.execute("VACUUM")


def _exist(layout: Layout) -> bool:
    return any(layout.state.glob("tally.*"))


@contextmanager
def _opened(layout: Layout) -> Iterator[sqlite3.Connection]:
    with open_lasting(layout.state / _FILE, _MIGRATIONS, _IF_DAMAGED) as db:
        if os.access(layout.state, os.W_OK):
            with transaction(db):
                logs.fold(layout.state / tally.LOG, lambda new: db.executemany(_ADD, _rows(new)))
        yield db


def _rows(records: Iterator[Any]) -> Iterator[tuple[object, ...]]:
    for record in records:
        with suppress(TypeError, ValueError, OverflowError):
            yield from [_row(each) for each in tally.events_in(record)]


def _row(event: Event) -> tuple[object, ...]:
    """A turn has one row. A session has one for each hour, which is enough to tell a period."""
    is_of_a_session = event.what in _COUNTS_SESSIONS
    slot = 0 if event.turn else int(event.time // (_HOUR if is_of_a_session else 1))
    fields = (encodable(each) if isinstance(each, str) else each for each in event)
    return *fields, slot, not event.turn and not is_of_a_session
