"""The queue in SQLite. Workers take turns, as all runs of `learn` do on embedded state."""

import math
import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

from refl.errors import Failed
from refl.learn.jobs.job import Job
from refl.learn.jobs.queue import Queue, Run
from refl.store import locks
from refl.store.database import open_lasting, transaction
from refl.store.layout import Layout

FILE = "jobs.sqlite"
_MIGRATIONS = (
    """
    CREATE TABLE jobs (
        number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL, owner TEXT NOT NULL,
        session TEXT NOT NULL, digest TEXT NOT NULL, turns INTEGER NOT NULL, status TEXT NOT NULL,
        received TEXT NOT NULL, finished TEXT, takes INTEGER NOT NULL DEFAULT 0,
        failures INTEGER NOT NULL DEFAULT 0, error TEXT, detail TEXT, learned TEXT,
        due REAL NOT NULL DEFAULT 0, transcript TEXT, UNIQUE (id, owner));
    CREATE INDEX jobs_by_status ON jobs (status, number);
    CREATE INDEX jobs_by_owner ON jobs (owner, status, number);
    """,
)
_NEXT = """
SELECT number FROM jobs WHERE status = 'queued' AND due <= ? AND NOT EXISTS (
    SELECT 1 FROM jobs AS other WHERE other.owner = jobs.owner
    AND other.status IN ('queued', 'running') AND other.number < jobs.number
) ORDER BY number LIMIT 1
"""
_IF_DAMAGED = "Move it aside, and publish again the sessions that were not yet learned."


class EmbeddedQueue(Queue):
    def __init__(self, layout: Layout) -> None:
        self._file = layout.state / FILE
        self._idle: list[sqlite3.Connection] = []

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def wipe(self) -> None:
        with self._reading() as run:
            run("PRAGMA wal_checkpoint(TRUNCATE)")

    @contextmanager
    def _reading(self) -> Iterator[Run]:
        """Reading leaves no file in a store that was never served."""
        if not self._idle and not self._file.exists():
            yield lambda *_: []
            return
        with self._connection() as db:
            yield partial(_run, db)

    @contextmanager
    def _writing(self, durably: bool = True) -> Iterator[Run]:
        with self._connection() as db:
            db.execute(f"PRAGMA synchronous = {'FULL' if durably else 'NORMAL'}")
            with transaction(db):
                yield partial(_run, db)

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        try:
            db = self._idle.pop()
        except IndexError:
            db = self._connect()
        try:
            yield db
        except sqlite3.DatabaseError as error:
            raise Failed(f"{self._file} cannot be used: {error}", "Put that right.") from None
        finally:
            self._idle.append(db)

    def _connect(self) -> sqlite3.Connection:
        # A change of the journal's mode does not wait for other connections.
        with (
            locks.holding(self._file.with_suffix(".opening")),
            open_lasting(self._file, _MIGRATIONS, _IF_DAMAGED) as first,
        ):
            first.execute("PRAGMA journal_mode = WAL")  # one flush a commit, and no reader waits
        db = sqlite3.connect(self._file, 60, isolation_level=None, check_same_thread=False)
        db.execute("PRAGMA secure_delete = ON")
        return db

    @contextmanager
    def _working(self) -> Iterator[ExitStack]:
        with locks.holding(self._file.with_suffix(".lock"), math.inf, "Another worker is busy"):
            yield ExitStack()

    def _is_left(self, job: Job) -> bool:
        return True  # its worker would be holding the lock

    def _enqueue(self, run: Run, jobs: list[Job]) -> None:
        """A job's status is its place in this queue."""

    def _claim(self, run: Run, held: ExitStack) -> int | None:
        return next((number for (number,) in run(_NEXT, time.time())), None)

    def _postpone(self, run: Run, number: int, seconds: float) -> None:
        run("UPDATE jobs SET due = ? WHERE number = ?", time.time() + seconds, number)

    def _dequeue(self, run: Run, number: int) -> None:
        """As `_enqueue`."""


def _run(db: sqlite3.Connection, statement: str, *values: object) -> list[Any]:
    return db.execute(statement, values).fetchall()
