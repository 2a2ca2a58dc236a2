"""The SQLite file of recorded turns: its tables, and opening it."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from refl.errors import Failed
from refl.recall import terms
from refl.recall.archive import DamagedBlock
from refl.store import database
from refl.store.layout import Layout

FILE = "episodes.sqlite"
# Append only: a database's `user_version` is the number of these that it has had.
_MIGRATIONS = (
    f"""
    CREATE TABLE sessions (
        row INTEGER PRIMARY KEY, id TEXT NOT NULL, user TEXT NOT NULL, project TEXT,
        turns INTEGER NOT NULL DEFAULT 0, UNIQUE (id, user));
    CREATE TABLE speakers (session INTEGER, name TEXT, PRIMARY KEY (session, name)) WITHOUT ROWID;
    CREATE TABLE turns (
        row INTEGER PRIMARY KEY, id TEXT UNIQUE NOT NULL, turn TEXT NOT NULL, role TEXT NOT NULL,
        name TEXT, timestamp TEXT, time INTEGER NOT NULL, length INTEGER, traits INTEGER,
        block INTEGER);
    CREATE INDEX by_time ON turns (time);
    CREATE TABLE texts (row INTEGER PRIMARY KEY, text TEXT NOT NULL);
    CREATE TABLE blocks (row INTEGER PRIMARY KEY, size INTEGER NOT NULL, data BLOB NOT NULL);
    CREATE TABLE vectors (row INTEGER PRIMARY KEY, embedder TEXT, vector BLOB);
    CREATE VIRTUAL TABLE words USING fts5(
        terms, content='', columnsize=0, tokenize="{terms.TOKENIZER}");
    CREATE VIRTUAL TABLE mentions USING fts5vocab(words, instance);
    CREATE VIRTUAL TABLE vocabulary USING fts5vocab(words, row);
    """,
    """
    CREATE TABLE history (
        row INTEGER PRIMARY KEY AUTOINCREMENT, session TEXT NOT NULL, user TEXT NOT NULL,
        item TEXT NOT NULL);
    CREATE INDEX history_by_session ON history (session, user);
    """,
    """
    CREATE TABLE several (row INTEGER, embedder TEXT, vector BLOB, PRIMARY KEY (row, embedder));
    INSERT INTO several SELECT * FROM vectors;
    DROP TABLE vectors;
    ALTER TABLE several RENAME TO vectors;
    CREATE INDEX sessions_by_user ON sessions (user);
    """,
)
_IF_DAMAGED = "Move it aside and record the transcripts again; approved entries are not in it."


@contextmanager
def connected(layout: Layout) -> Iterator[sqlite3.Connection]:
    file = layout.state / FILE
    try:
        with database.open_lasting(file, _MIGRATIONS, _IF_DAMAGED) as db:
            yield db
    except DamagedBlock as error:
        raise Failed(f"{file} cannot be used: {error}", _IF_DAMAGED) from None
