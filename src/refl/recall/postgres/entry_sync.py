"""Keeping the shared index in step with git.

Each process has a ledger of its own, so the index records the receipts that it was made from.
Whoever opens it and has others brings it up to date. So no writer has to, and none can fail to.
"""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING, Literal, NamedTuple

from refl.recall import strays
from refl.recall.entry_rows import Found, Rows
from refl.recall.postgres.entries import PostgresTable
from refl.recall.postgres.entry_tables import COLUMNS, SCHEMA, loaded, stored
from refl.recall.table import HAS_AN_OCCASION, VERSION
from refl.store import postgres, purges
from refl.store.database import open_cache, record, recorded, transaction
from refl.store.files import FileState, sha256
from refl.store.layout import Layout
from refl.store.ledger import Ledger

if TYPE_CHECKING:
    from psycopg import Connection

_NOTES = "index-notes-1.sqlite"
_AT_ONCE = 1000  # rows


class _State(NamedTuple):
    """The row of `entries_state`."""

    generation: str = ""
    version: int = 0
    made_by: str = ""
    purges: str = ""  # a digest, as is `receipts`
    receipts: str = ""
    unreadable: list[str] = []  # noqa: RUF012


@contextmanager
def opened(
    layout: Layout, ledger: Ledger, scopes: tuple[str, ...] | None
) -> Iterator[tuple[PostgresTable, sqlite3.Connection]]:
    """The rows, and this process's cache of notes."""
    follow = partial(_follow, ledger=ledger)
    with closing(open_cache(layout.caches / _NOTES, strays.SCHEMA, follow)) as notes:
        with postgres.connection(layout, SCHEMA) as db:
            state = _state(db)
        if not _is_current(state, _purges(layout), _digest(ledger.shard_digests().values())):
            state = _update(layout, "new receipts")
        yield PostgresTable(layout, ledger, scopes, f"{state.generation} {state.version}"), notes


def rebuild(layout: Layout) -> None:
    """Compare every row with its file. One that is right keeps its vectors."""
    _update(layout, "everything")


def forget_purged(layout: Layout) -> None:
    """A purge keeps the receipts' ids, and takes files out of them."""
    _update(layout, "hashes")


def _follow(notes: sqlite3.Connection, ledger: Ledger) -> None:
    if recorded(notes, "position") != (position := ledger.position()):
        with transaction(notes):
            strays.forget(notes, ledger.touched_since(recorded(notes, "position")))
            record(notes, "position", position)


def _state(db: Connection) -> _State:
    found = db.execute(f"SELECT {', '.join(_State._fields)} FROM entries_state").fetchone()
    return _State(*found) if found else _State()


def _is_current(state: _State, purged: str, receipts: str) -> bool:
    return state[2:] == (VERSION, purged, receipts, [])


def _update(layout: Layout, check: Literal["new receipts", "hashes", "everything"]) -> _State:
    with postgres.transaction(layout, SCHEMA) as db:
        postgres.lock_until_commit(db, "index")
        old, purged = _state(db), _purges(layout)
        # Opened under the lock, or this could undo what a process with newer receipts has done.
        with closing(Ledger(layout)) as ledger:
            shards, rows = ledger.shard_digests(), Rows(layout, ledger)
            receipts = _digest(shards.values())
            if check == "new receipts" and _is_current(old, purged, receipts):
                return old
            added, generation = _take_in(db, ledger, shards), os.urandom(8).hex()
            if check == "everything" or added is None or old.made_by != VERSION:
                unknown = _states(db).keys() - ledger.paths()
                changed = _store(db, chain(rows.of_all(), rows.of(unknown)))
            else:
                due = [path for id in added for path in ledger.load(id, detail=False).paths]
                due += map(postgres.unescaped, old.unreadable)
                if check == "hashes" or purged != old.purges:
                    due += _differing(_states(db), ledger.approved()) + _with_occasions(db)
                else:
                    generation = old.generation
                changed = _store(db, rows.of(due))
        version = old.version + bool(changed)
        new = _State(generation, version, VERSION, purged, receipts, stored(rows.unreadable))
        _note(db, new, changed if generation == old.generation else None)
        if len(changed) > _AT_ONCE:
            db.execute("SELECT gin_clean_pending_list('entries_terms_idx'); ANALYZE entries")
        return new


def _take_in(db: Connection, ledger: Ledger, shards: dict[str, str]) -> list[str] | None:
    """Record the receipts, and return the new ones. None if some are gone, or very many are new."""
    known: dict[str, str] = dict(db.execute("SELECT shard, digest FROM entries_receipts"))
    due = [each for each in {*known, *shards} if known.get(each) != shards.get(each)]
    taken = db.execute("DELETE FROM entries_receipts WHERE shard = ANY(%s) RETURNING ids", [due])
    had = {id for (ids,) in taken for id in ids}
    has = {each: ledger.ids(each) for each in due}
    db.cursor().executemany(
        "INSERT INTO entries_receipts VALUES (%s, %s, %s)",
        [(each, shards.get(each, ""), ids) for each, ids in has.items() if ids],
    )
    present = {id for ids in has.values() for id in ids}
    added = list(present - had)
    return added if had <= present and len(added) <= _AT_ONCE else None


def _states(db: Connection) -> dict[str, FileState]:
    kept = db.execute("SELECT path, sha256, mode FROM entries")
    return {postgres.unescaped(path): FileState(sha, mode) for path, sha, mode in kept}


def _with_occasions(db: Connection) -> list[str]:
    """Their turns may have been erased."""
    query = "SELECT path FROM entries WHERE terms @@ %s::tsquery"
    return [postgres.unescaped(path) for (path,) in db.execute(query, [HAS_AN_OCCASION])]


def _differing(kept: dict[str, FileState], approved: dict[str, FileState]) -> list[str]:
    return [path for path in {*kept, *approved} if kept.get(path) != approved.get(path)]


def _store(db: Connection, found: Iterable[Found]) -> list[str]:
    """Make these paths' rows right, and return the paths of those that were not."""
    changed, found = [], iter(found)
    while some := dict(islice(found, _AT_ONCE)):
        select = f"SELECT {COLUMNS} FROM entries WHERE path = ANY(%s)"
        old = {e.path: e[1:] for e in map(loaded, db.execute(select, [stored([*some])]))}
        due = [path for path, new in some.items() if old.get(path) != (new and new[1:])]
        db.execute("DELETE FROM entries WHERE path = ANY(%s)", [stored([*old.keys() & due])])
        columns = COLUMNS.removeprefix("row, ")
        with db.cursor().copy(f"COPY entries ({columns}) FROM STDIN") as copy:
            for new in filter(None, map(some.get, due)):
                copy.write_row(stored(new[1:]))
        changed += due
    return changed


def _note(db: Connection, state: _State, touched: list[str] | None) -> None:
    """A new generation starts with nothing `touched`, since a path can name an erased user."""
    if touched is None:
        db.execute("DELETE FROM entries_touched")
    else:
        insert = """INSERT INTO entries_touched SELECT unnest(%s::text[]), %s
                    ON CONFLICT (path) DO UPDATE SET version = excluded.version"""
        db.execute(insert, [stored(touched), state.version])
    db.execute("DELETE FROM entries_state")
    db.execute("INSERT INTO entries_state VALUES (true, %s, %s, %s, %s, %s, %s)", state)


def _purges(layout: Layout) -> str:
    return _digest([purges.made(layout.root)])


def _digest(names: Iterable[str]) -> str:
    return sha256(os.fsencode(" ".join(sorted(names))))
