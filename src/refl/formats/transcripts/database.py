"""Reading a host's SQLite file while the host may be writing to it."""

import shutil
import sqlite3
import tempfile
from array import array
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import IO

from refl.formats.times import instant
from refl.formats.transcripts.limits import LARGEST_RECORD, TOO_LARGE
from refl.formats.transcripts.model import Record
from refl.notices import notify

MAGIC = b"SQLite format 3\0"
_BATCH = 32


@contextmanager
def connected(source: Path | IO[bytes]) -> Iterator[sqlite3.Connection]:
    """A read-only connection to a file, or to a copy of what came from a pipe or an archive."""
    with ExitStack() as stack:
        db = _in_place(source.resolve()) if isinstance(source, Path) else None
        if db is None:
            copy = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "copy"
            if isinstance(source, Path):
                shutil.copyfile(source, copy)
                shutil.copyfile(f"{source.resolve()}-wal", f"{copy}-wal")
            else:
                with copy.open("wb") as file:
                    shutil.copyfileobj(source, file)
            db = _connect(copy, "mode=ro")
        yield stack.enter_context(closing(db))


def _in_place(path: Path) -> sqlite3.Connection | None:
    try:
        return _connect(path, "mode=ro")
    except sqlite3.OperationalError as error:
        if not error.sqlite_errorname.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN")):
            raise
    # Even a reader of a WAL database makes files beside it, which a read-only folder forbids.
    # `immutable` makes none, but would overlook the messages that are still in the log.
    return None if Path(f"{path}-wal").exists() else _connect(path, "immutable=1")


def _connect(path: Path, option: str) -> sqlite3.Connection:
    db = sqlite3.connect(f"{path.as_uri()}?{option}", uri=True, check_same_thread=False)
    db.text_factory = lambda data: data.decode(errors="replace")
    try:
        db.execute("SELECT count(*) FROM sqlite_master").fetchall()
    except sqlite3.Error:
        db.close()
        raise
    return db


def columns(db: sqlite3.Connection, table: str) -> set[str]:
    return {row[1] for row in db.execute(f"PRAGMA table_info({table})")}


def session_rows(
    db: sqlite3.Connection, table: str, order: str, time: str, since: datetime | None
) -> tuple[dict[str, Sequence[int]], list[str]]:
    """Each session's row ids, and the sessions that are recent enough, oldest first."""
    ids: dict[str, array[int]] = {}
    latest: dict[str, float] = {}
    time = time if time in columns(db, table) else "NULL"
    query = f"SELECT CAST(session_id AS TEXT), rowid, {time} FROM {table} ORDER BY {order}"
    for session, id, written in db.execute(query):
        ids.setdefault(session, array("q")).append(id)
        latest[session] = max(latest.get(session, 0), _seconds(written))
    start = since.timestamp() if since else 0
    return dict(ids), sorted(
        (each for each in ids if latest[each] >= start), key=latest.__getitem__
    )


def _seconds(value: object) -> float:
    time = instant(value)
    return time.timestamp() if time else float("inf")  # of unknown age, so never too old


def rows(
    db: sqlite3.Connection, table: str, wanted: Sequence[str], ids: Sequence[int]
) -> Iterator[Record]:
    """These rows in this order, with the wanted columns that this version of the host has.

    In batches, so that no lock is held on the host's database while a model is thinking.
    """
    names = sorted(columns(db, table) & set(wanted))
    for start in range(0, len(ids), _BATCH):
        yield from _batch(db, table, names, ids[start : start + _BATCH])


def _batch(
    db: sqlite3.Connection, table: str, names: list[str], ids: Sequence[int]
) -> Iterator[Record]:
    """The rows share the limit for one record. If one is over its share, each is read alone."""
    marks = ",".join("?" * len(ids))
    query = f"SELECT rowid, {', '.join(names)} FROM {table} WHERE rowid IN ({marks})"
    usual = db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, LARGEST_RECORD // len(ids))
    try:
        found = {id: values for id, *values in db.execute(query, tuple(ids))}
    except sqlite3.DataError:
        found = None
    finally:
        db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, usual)
    if found is not None:
        yield from (dict(zip(names, found[id], strict=True)) for id in ids if id in found)
    elif len(ids) == 1:
        _report_too_large(db, table, ids[0])
    else:
        for id in ids:
            yield from _batch(db, table, names, [id])


@lru_cache(maxsize=_BATCH)  # a reader goes through a session's rows more than once
def _report_too_large(db: sqlite3.Connection, table: str, id: int) -> None:
    notify(f"Skipped row {id} of the database's table `{table}`: it is {TOO_LARGE}.")
