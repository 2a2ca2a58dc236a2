"""SQLite in local state, shared between processes."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from refl.errors import BadInput, Failed
from refl.notices import notify

_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_DROPPED = ("SQLITE_READONLY_DBMOVED", "SQLITE_IOERR_DELETE_NOENT", "SQLITE_IOERR_FSTAT")
_MOST_DROPS = 2
_NOTES = "CREATE TABLE notes (key TEXT PRIMARY KEY, value TEXT NOT NULL);"


def connect(file: Path | str) -> sqlite3.Connection:
    if isinstance(file, Path) and not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
    return sqlite3.connect(file, timeout=60, isolation_level=None)


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield


@contextmanager
def filling(db: sqlite3.Connection) -> Iterator[None]:
    """Inside a transaction that fills empty tables: an index is quicker made afterwards."""
    query = "SELECT name, sql FROM sqlite_master WHERE type = 'index' AND sql IS NOT NULL"
    indexes = db.execute(query).fetchall()
    for name, _ in indexes:
        db.execute(f"DROP INDEX {name}")
    yield
    for _, statement in indexes:
        db.execute(statement)


def recorded(db: sqlite3.Connection, key: str) -> str:
    """One of the notes that every database keeps about itself; empty if there is none."""
    row = db.execute("SELECT value FROM notes WHERE key = ?", (key,)).fetchone()
    return str(row[0]) if row else ""


def record(db: sqlite3.Connection, key: str, value: str) -> None:
    db.execute("REPLACE INTO notes VALUES (?, ?)", (key, value))


def is_damage(error: Exception) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    signs = ("no such table", "vtable constructor failed", "Could not decode")
    return code in _DAMAGED or str(error).startswith(signs)


@contextmanager
def open_lasting(
    file: Path, migrations: Sequence[str], if_damaged: str
) -> Iterator[sqlite3.Connection]:
    """A database that nothing can rebuild. `migrations` are scripts, and only ever added to."""
    try:
        with closing(connect(file)) as db:
            if _migrate(db, migrations) > len(migrations):
                raise BadInput(f"{file} was written by a newer refl", "Upgrade refl.")
            yield db
    except sqlite3.DatabaseError as error:
        next_step = if_damaged if is_damage(error) else "Put that right, then try again."
        raise Failed(f"{file} cannot be used: {error}", next_step) from None


def open_cache(
    file: Path | None, schema: str, sync: Callable[[sqlite3.Connection], None]
) -> sqlite3.Connection:
    """A database that `sync` can rebuild from the store's files, brought up to date.

    A damaged one is started again, and one that cannot be written is kept in memory.
    Its file name carries its version, so a new schema needs no migration.
    """

    def attempt(place: Path | str) -> sqlite3.Connection:
        db = connect(place)
        try:
            _migrate(db, [schema])
            recorded(db, "")  # the first page alone can be whole
            sync(db)
        except BaseException:
            db.close()
            raise
        return db

    if file is None:
        return attempt(":memory:")
    try:
        for _ in range(_MOST_DROPS):
            try:
                return attempt(file)
            except sqlite3.OperationalError as error:
                if not _was_dropped(error):
                    raise
        return attempt(file)
    except (sqlite3.DatabaseError, OSError) as error:
        if is_damage(error):
            notify(f"{file} was damaged and is being rebuilt.")
            with suppress(sqlite3.DatabaseError, OSError):
                file.unlink(missing_ok=True)
                return attempt(file)
        else:
            notify(f"{file} cannot be updated ({error}), so this run is slower.")
    return attempt(":memory:")


def _was_dropped(error: sqlite3.Error) -> bool:
    """A purge in another process has deleted the file, or its journal."""
    return getattr(error, "sqlite_errorname", "") in _DROPPED


def _migrate(db: sqlite3.Connection, migrations: Sequence[str]) -> int:
    """Run the scripts that the database has not had, and return how many it had."""
    had = _version(db)
    if had == 0:
        db.execute("PRAGMA auto_vacuum = INCREMENTAL")  # lets a file shrink; too late once in use
    if had < len(migrations):
        with transaction(db):
            had = _version(db)  # another process may have been first
            for number, script in enumerate(migrations[had:], had + 1):
                # `executescript` would end the transaction.
                for statement in ((_NOTES if number == 1 else "") + script).split(";"):
                    db.execute(statement)
                db.execute(f"PRAGMA user_version = {number}")
    return had


def _version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])
