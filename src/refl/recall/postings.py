"""Which entries have a term.

FTS5 is the index. It reads a term's rows one at a time, which for a common term takes longer than
a whole recall should, so those terms' rows are also kept as bit sets.
"""

import sqlite3
from collections.abc import Iterable

from refl.recall import bitsets
from refl.recall.terms import TOKENIZER

SCHEMA = f"""
CREATE VIRTUAL TABLE words USING fts5(
    terms, content='', detail=none, columnsize=0, tokenize="{TOKENIZER}");
CREATE TABLE common (term TEXT PRIMARY KEY, rows BLOB);
"""
COMMON = 100  # rows


def rows_with(db: sqlite3.Connection, term: str) -> int:
    kept = db.execute("SELECT rows FROM common WHERE term = ?", (term,)).fetchone()
    return bitsets.from_bytes(kept[0]) if kept else bitsets.from_rows(_listed(db, term))


def rows_starting(db: sqlite3.Connection, prefix: str) -> int:
    return bitsets.from_rows(_listed(db, prefix, "*"))


def add(db: sqlite3.Connection, row: int, terms: str) -> None:
    db.execute("INSERT INTO words (rowid, terms) VALUES (?, ?)", (row, terms))


def add_all(db: sqlite3.Connection, rows: Iterable[tuple[int, str]]) -> None:
    db.executemany("INSERT INTO words (rowid, terms) VALUES (?, ?)", rows)


def remove(db: sqlite3.Connection, row: int, terms: str) -> None:
    db.execute("INSERT INTO words (words, rowid, terms) VALUES ('delete', ?, ?)", (row, terms))


def settle(db: sqlite3.Connection, terms: Iterable[str]) -> None:
    """Bring the bit sets up to date, after entries with these terms were added or removed."""
    for term in terms:
        if len(rows := _listed(db, term)) >= COMMON:
            data = bitsets.to_bytes(bitsets.from_rows(rows))
            db.execute("REPLACE INTO common VALUES (?, ?)", (term, data))
        else:
            db.execute("DELETE FROM common WHERE term = ?", (term,))


def _listed(db: sqlite3.Connection, term: str, wildcard: str = "") -> list[int]:
    # Quoted, so that nothing typed is an operator. No term has a quotation mark.
    query = "SELECT group_concat(rowid) FROM words WHERE words MATCH ?"
    listed = db.execute(query, (f'"{term}"{wildcard}',)).fetchone()[0]
    return list(map(int, listed.split(","))) if listed else []
