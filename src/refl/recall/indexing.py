"""Keeping the embedded index of approved memories and skills in step with the ledger.

The index trusts folders' change times, since listing every receipt would slow a large store.
"""

from __future__ import annotations

import os
import sqlite3
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from typing import TYPE_CHECKING

from refl.recall import postings, strays
from refl.recall.table import VERSION, Indexed
from refl.store.database import filling, record, recorded, transaction
from refl.store.layout import Layout
from refl.store.ledger import Ledger

if TYPE_CHECKING:
    from refl.recall.entry_rows import Found

FILE = f"index-{VERSION}.sqlite"

SCHEMA = f"""
CREATE TABLE entries (
    row INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT UNIQUE, id TEXT, sha256 TEXT, mode TEXT,
    size INTEGER, changed REAL, scope TEXT, project TEXT, type TEXT, expires TEXT,
    importance INTEGER, pinned INTEGER, signature TEXT, section TEXT,
    title TEXT, body TEXT, filters TEXT, keys TEXT, source TEXT);
CREATE INDEX by_expiry ON entries (expires) WHERE expires IS NOT NULL;
CREATE INDEX by_signature ON entries (signature) WHERE signature IS NOT NULL;
CREATE INDEX by_scope ON entries (scope);
CREATE INDEX by_section ON entries (section, scope, importance, changed);
CREATE TABLE unreadable (path TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE touched (path TEXT PRIMARY KEY, version INTEGER) WITHOUT ROWID;
CREATE TABLE vectors (row INTEGER, embedder TEXT, vector BLOB, PRIMARY KEY (row, embedder));
{postings.SCHEMA}
{strays.SCHEMA}
"""
_AT_ONCE = 1000  # rows


def sync(db: sqlite3.Connection, layout: Layout, ledger: Ledger) -> None:
    retried = [path for (path,) in db.execute("SELECT path FROM unreadable")]
    if recorded(db, "position") == ledger.position() and not retried:
        return
    from refl.recall.entry_rows import Rows  # the hook seldom has anything to index

    with transaction(db):
        position = ledger.position()  # first: what lands meanwhile is then caught up with later
        rows = Rows(layout, ledger)
        if had := recorded(db, "position"):
            due = ledger.touched_since(had)
            strays.forget(db, due)
            if due is None:
                due = ledger.paths() + [path for (path,) in db.execute("SELECT path FROM entries")]
            _catch_up(db, rows.of([*retried, *due]))
        else:
            _fill(db, rows.of_all())
        db.execute("DELETE FROM unreadable")
        db.executemany("INSERT INTO unreadable VALUES (?)", [(path,) for path in rows.unreadable])
        record(db, "count", str(db.execute("SELECT count(*) FROM entries").fetchone()[0]))
        record(db, "position", position)


def _fill(db: sqlite3.Connection, found: Iterable[Found]) -> None:
    """A new index has no rows to compare with, so they go in by the thousand."""
    rows = (Indexed(row, *each[1:]) for row, (_, each) in enumerate(found, 1) if each)
    counts = Counter[str]()
    with filling(db):
        while some := list(islice(rows, _AT_ONCE)):
            db.executemany(f"INSERT INTO entries VALUES (?{', ?' * len(some[0][1:])})", some)
            words = {each.row: each.terms for each in some}
            postings.add_all(db, words.items())
            counts.update(" ".join(words.values()).split())
    postings.settle(db, (term for term, count in counts.items() if count >= postings.COMMON))
    record(db, "generation", os.urandom(8).hex())


def _catch_up(db: sqlite3.Connection, found: Iterable[Found]) -> None:
    version = int(recorded(db, "version") or 0) + 1
    flips = postings.Flips()
    for path, new in found:
        kept = db.execute("SELECT * FROM entries WHERE path = ?", (path,)).fetchone()
        old = Indexed(*kept) if kept else None
        if (old and old[1:]) == (new and new[1:]):
            continue
        if old:
            postings.remove(db, old.row, old.terms)
            flips.note(old.row, old.terms)
            db.execute("DELETE FROM entries WHERE row = ?", (old.row,))
            db.execute("DELETE FROM vectors WHERE row = ?", (old.row,))
        if new:
            insert = f"INSERT INTO entries VALUES (NULL{', ?' * len(new[1:])})"
            row = db.execute(insert, new[1:]).lastrowid or 0
            postings.add(db, row, new.terms)
            flips.note(row, new.terms)
        db.execute("REPLACE INTO touched VALUES (?, ?)", (path, version))
        record(db, "version", str(version))
    flips.apply(db)
