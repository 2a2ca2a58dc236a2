"""Counts in local state: logs that take a line with no lock, folded into SQLite files."""

import os
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any

from refl.recall import logs, tally, usage
from refl.recall.counts import ApprovalNote, adds_up, as_kept, identity
from refl.recall.embedded.owners import owned_by
from refl.recall.tally import Event
from refl.recall.usage import Use
from refl.store.database import open_lasting, transaction
from refl.store.layout import Layout

USES, EVENTS, APPROVALS = "usage.*", "tally.*", "approved-at.log"  # their files

_USES_MIGRATIONS = (
    "CREATE TABLE uses (key TEXT PRIMARY KEY, times INTEGER, last REAL) WITHOUT ROWID",
)
_EVENTS_MIGRATIONS = (
    """CREATE TABLE events (
        what TEXT, id TEXT, time REAL, session TEXT, user TEXT, project TEXT, turn TEXT,
        times INTEGER, slot INTEGER, PRIMARY KEY (what, id, session, user, turn, slot)
    ) WITHOUT ROWID""",
)
_ADD_USE = """INSERT INTO uses VALUES (?, ?, ?) ON CONFLICT (key)
              DO UPDATE SET times = times + excluded.times, last = max(last, excluded.last)"""
_ADD_EVENT = """INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)
                ON CONFLICT (what, id, session, user, turn, slot)
                DO UPDATE SET times = times + excluded.times WHERE ?"""


class EmbeddedCounts:
    def __init__(self, layout: Layout) -> None:
        self._state = layout.state

    def uses(self) -> dict[str, Use]:
        if not any(self._state.glob(USES)):
            return {}
        with self._uses() as db:
            return {key: Use(times, last) for key, times, last in db.execute("SELECT * FROM uses")}

    def add(self, uses: Mapping[str, Use], events: Iterable[Event]) -> None:
        if uses:
            with self._uses() as db, transaction(db):
                db.executemany(_ADD_USE, [(key, *use) for key, use in uses.items()])
        if rows := list(map(_row, events)):
            with self._events() as db, transaction(db):
                db.executemany(_ADD_EVENT, rows)

    def erase_uses(self, keys: Collection[str]) -> None:
        if any(self._state.glob(USES)):
            with self._uses() as db:
                _erase(db, "DELETE FROM uses WHERE key = ?", [(key,) for key in keys])

    def select(
        self, query: str, values: Sequence[object], folders: Collection[str] | None
    ) -> list[tuple[Any, ...]]:
        if not any(self._state.glob(EVENTS)):
            return []
        with self._events() as db:
            noted = f"WITH noted AS (SELECT * FROM events WHERE {owned_by(db, folders)})"
            return db.execute(f"{noted} {query}", values).fetchall()

    def erase_events(self, events: Collection[Event], user: str | None) -> None:
        query = "DELETE FROM events WHERE (what, id, session, user, turn, slot) = (?,?,?,?,?,?)"
        if events:
            with self._events() as db:
                _erase(db, query, list(map(identity, events)))

    def note_approvals(self, notes: Sequence[ApprovalNote]) -> None:
        logs.append(self._state / APPROVALS, *notes)

    def approval_notes(self, change: str) -> list[ApprovalNote]:
        return self.notes_by_change.get(change, [])

    @cached_property
    def notes_by_change(self) -> dict[str, list[ApprovalNote]]:
        notes, log = defaultdict(list), self._state / APPROVALS
        for record in logs.records_in(log.read_bytes()) if log.is_file() else ():
            with suppress(ValueError, TypeError):
                id, sha256, head, starts = record
                note = ApprovalNote(str(id), str(sha256), head and str(head), [*map(int, starts)])
                notes[id].append(note)
        return notes

    def fold_uses(self) -> None:
        with self._uses():
            pass

    def fold_events(self) -> None:
        with self._events():
            pass

    @contextmanager
    def _uses(self) -> Iterator[sqlite3.Connection]:
        if_damaged, log = "Delete it; only counts of use are in it.", self._state / usage.LOG
        with open_lasting(self._state / "usage.sqlite", _USES_MIGRATIONS, if_damaged) as db:
            if os.access(self._state, os.W_OK):
                with transaction(db):
                    logs.fold(log, lambda new: db.executemany(_ADD_USE, _uses_in(new)))
            yield db

    @contextmanager
    def _events(self) -> Iterator[sqlite3.Connection]:
        if_damaged = "Delete it; only the counts of `refl report` are in it."
        with open_lasting(self._state / "tally.sqlite", _EVENTS_MIGRATIONS, if_damaged) as db:
            if os.access(self._state, os.W_OK):
                with transaction(db):
                    log = self._state / tally.LOG
                    logs.fold(log, lambda new: db.executemany(_ADD_EVENT, _events_in(new)))
            yield db


def _erase(db: sqlite3.Connection, delete: str, keys: Sequence[Sequence[object]]) -> None:
    db.execute("PRAGMA secure_delete = ON")
    with transaction(db):
        deleted = db.executemany(delete, keys).rowcount
    if deleted > 0:
        db.execute("VACUUM")


def _uses_in(records: Iterator[Any]) -> Iterator[tuple[str, int, float]]:
    for record in records:
        with suppress(ValueError, TypeError):
            when, keys = record
            yield from [(str(key), 1, float(when)) for key in keys]


def _events_in(records: Iterator[Any]) -> Iterator[tuple[object, ...]]:
    for record in records:
        with suppress(TypeError, ValueError, OverflowError):
            yield from [_row(each) for each in tally.events_in(record)]


def _row(event: Event) -> tuple[object, ...]:
    return *as_kept(event), identity(event)[-1], adds_up(event)
