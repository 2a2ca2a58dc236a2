"""The tables of recorded turns.

Every row that is looked up by user has that user's `owner` first in its index, so one user's work
does not grow with the others. A name can be longer than an index allows, so keys are digests.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from refl.errors import Failed
from refl.recall.archive import DamagedBlock
from refl.store import postgres
from refl.store.layout import Layout

if TYPE_CHECKING:
    from psycopg import Connection

_TABLES = """
CREATE EXTENSION IF NOT EXISTS vector SCHEMA public;
CREATE TABLE turn_sessions (
    row bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, part uuid UNIQUE NOT NULL,
    owner bigint NOT NULL, id text NOT NULL, "user" text NOT NULL, project text,
    turns integer NOT NULL DEFAULT 0, speakers text[] NOT NULL DEFAULT '{}',
    terms_version text NOT NULL, has_waiting boolean NOT NULL DEFAULT false);
CREATE INDEX ON turn_sessions (owner);
CREATE INDEX ON turn_sessions (hashtext(id));
CREATE TABLE turns (
    row bigint PRIMARY KEY, id text COLLATE "C" UNIQUE NOT NULL, turn text NOT NULL,
    role text NOT NULL, name text, timestamp text, time bigint NOT NULL, length integer,
    traits integer NOT NULL, block bigint, text text);
CREATE TABLE turn_terms (
    owner bigint, row bigint, times integer NOT NULL, length integer NOT NULL,
    term text COLLATE "C", PRIMARY KEY (owner, term, row));
CREATE TABLE turn_blocks (row bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, data bytea NOT NULL);
CREATE TABLE turn_vectors (
    row bigint REFERENCES turns ON DELETE CASCADE, embedder text, vector halfvec NOT NULL,
    PRIMARY KEY (row, embedder));
CREATE TABLE history_items (
    row bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, owner bigint NOT NULL, part uuid NOT NULL,
    session text NOT NULL, "user" text NOT NULL, item text NOT NULL);
CREATE INDEX ON history_items (owner, part, row);

-- The planner's statistics hold samples of a column, which an erasure would not reach.
ALTER TABLE turn_sessions ALTER id SET STATISTICS 0, ALTER "user" SET STATISTICS 0,
    ALTER project SET STATISTICS 0, ALTER speakers SET STATISTICS 0;
ALTER TABLE turns ALTER turn SET STATISTICS 0, ALTER role SET STATISTICS 0,
    ALTER name SET STATISTICS 0, ALTER text SET STATISTICS 0;
ALTER TABLE turn_terms ALTER term SET STATISTICS 0;
ALTER TABLE turn_blocks ALTER data SET STATISTICS 0;
ALTER TABLE history_items ALTER session SET STATISTICS 0, ALTER "user" SET STATISTICS 0,
    ALTER item SET STATISTICS 0;
"""
SCHEMA = postgres.Schema("episodes", [_TABLES])


@contextmanager
def connected(layout: Layout) -> Iterator[Connection]:
    try:
        with postgres.connection(layout, SCHEMA) as db:
            yield db
    except DamagedBlock as error:
        name = postgres.shown(layout.database or "")
        raise Failed(f"The database {name} cannot be used: {error}", "Restore a backup.") from None


@contextmanager
def writing(db: Connection, owner: int) -> Iterator[None]:
    """One writer at a time for each user, and one user to a transaction, so none deadlock."""
    with db.transaction():
        postgres.lock_until_commit(db, f"episodes/{owner}")
        yield
