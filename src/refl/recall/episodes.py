"""Recorded turns of past conversations. Nobody has reviewed them."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from refl.errors import BadInput, Failed
from refl.formats.transcripts.model import Transcript
from refl.recall.query import TOKENIZER, Hit, match_expression, searchable
from refl.store.database import connect, transaction
from refl.store.files import sha256
from refl.store.layout import Layout

# Append only: a database's `user_version` is the number of these that it has had.
_MIGRATIONS = (
    (
        """CREATE TABLE turns (
               row INTEGER PRIMARY KEY, id TEXT UNIQUE NOT NULL, session TEXT NOT NULL,
               turn TEXT NOT NULL, user TEXT, role TEXT NOT NULL, name TEXT, timestamp TEXT,
               text TEXT NOT NULL)""",
        f"CREATE VIRTUAL TABLE words USING fts5(text, content='', tokenize='{TOKENIZER}')",
    ),
)


def record(layout: Layout, transcript: Transcript) -> int:
    """Keep a redacted transcript's turns, and return how many were new."""
    session, user, added = transcript.session, transcript.user, 0
    with _opened(layout) as db, transaction(db):
        for turn in transcript.turns:
            id = sha256(repr((session, user, turn.id, turn.role, turn.text)).encode())[:16]
            row = id, session, turn.id, user, turn.role, turn.name, turn.timestamp, turn.text
            cursor = db.execute("INSERT OR IGNORE INTO turns VALUES (NULL,?,?,?,?,?,?,?,?)", row)
            if cursor.rowcount:
                insert = "INSERT INTO words (rowid, text) VALUES (?, ?)"
                db.execute(insert, (cursor.lastrowid, searchable(turn.text)))
                added += 1
    return added


def search(layout: Layout, query: str, k: int, user: str | None) -> list[Hit]:
    expression = match_expression(query)
    if expression is None:
        return []
    sql = """SELECT id, turns.text, session, turn, rank FROM words JOIN turns ON row = words.rowid
             WHERE words MATCH ? AND (user IS NULL OR user = ?) ORDER BY rank LIMIT ?"""
    with _opened(layout) as db:
        rows = db.execute(sql, (expression, user, k)).fetchall()
    return [
        Hit(id, text, "episodic", round(rank / rows[0][4], 4), False, session=session, turn=turn)
        for id, text, session, turn, rank in rows
    ]


@contextmanager
def _opened(layout: Layout) -> Iterator[sqlite3.Connection]:
    file = layout.state / "episodes.sqlite"
    try:
        with closing(connect(file)) as db:
            if _version(db) > len(_MIGRATIONS):
                raise BadInput(f"{file} was written by a newer refl", "Upgrade refl.")
            if _version(db) < len(_MIGRATIONS):
                _migrate(db)
            yield db
    except sqlite3.DatabaseError as error:
        raise Failed(
            f"The episodes in {file} cannot be used: {error}",
            "If the file is damaged, move it aside; approved entries are not in it.",
        ) from None


def _version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _migrate(db: sqlite3.Connection) -> None:
    with transaction(db):
        for migration in _MIGRATIONS[_version(db) :]:
            for statement in migration:
                db.execute(statement)
        db.execute(f"PRAGMA user_version = {len(_MIGRATIONS)}")
