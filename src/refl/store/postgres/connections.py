"""Borrowing a connection to a store's database, with its tables up to date."""

from __future__ import annotations

import atexit
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from refl.errors import BadInput
from refl.store import database_mark, settings
from refl.store.layout import MARKER, Layout
from refl.store.postgres.address import shown
from refl.store.postgres.errors import explaining
from refl.store.postgres.schema import Schema, claim, migrate

if TYPE_CHECKING:
    from psycopg import Connection


@dataclass
class _Loan:
    db: Connection
    borrowers: int = 0


class _Database:
    def __init__(self, url: str) -> None:
        self.url, self.name = url, shown(url)  # fails first if the extra is missing
        from refl.store.postgres.pool import Pool

        self.pool = Pool(url)
        self.loans: dict[int, _Loan] = {}  # by thread
        self.checked: set[object] = set()  # stores' roots, and schemas

    def prepare(self, db: Connection, layout: Layout, schemas: tuple[Schema, ...]) -> None:
        for each in (layout.root, *schemas):
            if each in self.checked:
                continue
            if isinstance(each, Schema):
                migrate(db, each, self.name)
            else:
                database_mark.note(layout, self.name, is_new=claim(db, id_of(layout), self.name))
            if db.info.transaction_status.name == "IDLE":  # else it may yet be rolled back
                self.checked.add(each)


_databases: dict[tuple[int, str], _Database] = {}  # by process too, as a fork cannot share one
_opening = threading.Lock()


@contextmanager
def connection(layout: Layout, *schemas: Schema) -> Iterator[Connection]:
    """A pooled connection, on which each statement commits by itself.

    Blocks that a thread nests get the same one, and so join its transaction: nobody waits for a
    second connection while holding a first. So a block must end in the thread that began it.
    """
    database, thread = _database_of(layout), threading.get_ident()
    with explaining(database.url):
        if not (loan := database.loans.get(thread)):
            loan = database.loans[thread] = _Loan(database.pool.take())
        loan.borrowers += 1
        try:
            database.prepare(loan.db, layout, schemas)
            yield loan.db
        finally:
            loan.borrowers -= 1
            if not loan.borrowers:
                del database.loans[thread]
                database.pool.give_back(loan.db)


@contextmanager
def transaction(layout: Layout, *schemas: Schema) -> Iterator[Connection]:
    with connection(layout, *schemas) as db, db.transaction():
        yield db


@contextmanager
def connect(layout: Layout, *schemas: Schema) -> Iterator[Connection]:
    """A connection of the caller's own, outside the pool, such as LISTEN needs."""
    database = _database_of(layout)
    from refl.store.postgres.pool import open_one

    with explaining(database.url), open_one(database.url) as db:
        database.prepare(db, layout, schemas)
        yield db


def ping(layout: Layout) -> None:
    """Raises unless the database answers. Inside `holding`, that shows that the lock is kept."""
    with connection(layout) as db:
        db.execute("SELECT 1")


@atexit.register
def close(url: str | None = None) -> None:
    """Close this process's pool for a database, or all of its pools."""
    for process, each in list(_databases):
        if process == os.getpid() and url in (None, each):
            _databases.pop((process, each)).pool.close()


def _database_of(layout: Layout) -> _Database:
    assert layout.database, "the caller chooses the back end"
    key = os.getpid(), layout.database
    with _opening:
        if key not in _databases:
            _databases[key] = _Database(layout.database)
        return _databases[key]


def id_of(layout: Layout) -> str:
    if id := settings.load(layout.root)["id"]:
        return str(id)
    raise BadInput(
        f"{layout.root / MARKER} has no id, by which a database knows its store",
        "Give it one with `refl config id NAME`.",
    )
