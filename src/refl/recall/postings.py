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
    """Keep the bit sets of those of these terms that are common."""
    for term in terms:
        if len(rows := _listed(db, term)) >= COMMON:
            _keep(db, term, bitsets.from_rows(rows))


class Flips:
    """The rows that each term has gained or lost. To list a common term's rows again is slow."""

    def __init__(self) -> None:
        self._rows: dict[str, list[int]] = {}

    def note(self, row: int, terms: str) -> None:
        for term in set(terms.split()):
            self._rows.setdefault(term, []).append(row)

    def apply(self, db: sqlite3.Connection) -> None:
        for term, flipped in self._rows.items():
            kept = db.execute("SELECT rows FROM common WHERE term = ?", (term,)).fetchone()
            if kept:
                _keep(db, term, bitsets.from_bytes(kept[0]) ^ bitsets.from_rows(flipped))
            else:
                settle(db, [term])


def _keep(db: sqlite3.Connection, term: str, rows: int) -> None:
    if rows.bit_count() >= COMMON:
        db.execute("REPLACE INTO common VALUES (?, ?)", (term, bitsets.to_bytes(rows)))
    else:
        db.execute("DELETE FROM common WHERE term = ?", (term,))


def _listed(db: sqlite3.Connection, term: str, wildcard: str = "") -> list[int]:
    # Quoted, so that nothing typed is an operator. No term has a quotation mark.
    query = "SELECT group_concat(rowid) FROM words WHERE words MATCH ?"
    listed = db.execute(query, (f'"{term}"{wildcard}',)).fetchone()[0]
    return list(map(int, listed.split(","))) if listed else []
