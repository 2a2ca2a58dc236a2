"""SQLite in local state, shared between processes."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from refl.notices import notify

_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def connect(file: Path | str) -> sqlite3.Connection:
    if isinstance(file, Path):
        file.parent.mkdir(parents=True, exist_ok=True)
    return sqlite3.connect(file, timeout=60, isolation_level=None)


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield


def open_cache(
    file: Path, schema: str, sync: Callable[[sqlite3.Connection], None]
) -> sqlite3.Connection:
    """A database that `sync` can rebuild from the store's files, brought up to date.

    A damaged one is started again, and one that cannot be written is kept in memory.
    Its file name carries its version, so a new schema needs no migration.
    """

    def attempt(place: Path | str) -> sqlite3.Connection:
        db = connect(place)
        try:
            db.executescript(schema)
            sync(db)
        except BaseException:
            db.close()
            raise
        return db

    try:
        return attempt(file)
    except (sqlite3.DatabaseError, OSError) as error:
        if getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGED:
            notify(f"{file} was damaged and is being rebuilt.")
            with suppress(sqlite3.DatabaseError, OSError):
                file.unlink(missing_ok=True)
                return attempt(file)
        else:
            notify(f"{file} cannot be updated ({error}), so this run is slower.")
    return attempt(":memory:")
