"""What `learn` keeps, as tables in PostgreSQL: there, no worker's own disk may hold any of it."""

from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

from refl.store import postgres
from refl.store.layout import Layout

if TYPE_CHECKING:
    from psycopg import Connection

SCHEMA = postgres.Schema(
    "learn",
    (
        """
        CREATE TABLE learn_files (path bytea PRIMARY KEY, version text NOT NULL);
        CREATE TABLE learn_turns (mark bigint PRIMARY KEY);
        CREATE TABLE learn_sessions (
            session text, owner text, time text COLLATE "C" NOT NULL, evaluation text NOT NULL,
            PRIMARY KEY (owner, session));
        CREATE INDEX ON learn_sessions (time);
        CREATE TABLE learn_purged (part text PRIMARY KEY, until double precision NOT NULL);
        CREATE TABLE learn_days (
            day text PRIMARY KEY, tokens bigint NOT NULL DEFAULT 0,
            ran_out boolean NOT NULL DEFAULT false);
        """,
    ),
)


def connection(layout: Layout) -> AbstractContextManager["Connection"]:
    return postgres.connection(layout, SCHEMA)


def transaction(layout: Layout) -> AbstractContextManager["Connection"]:
    return postgres.transaction(layout, SCHEMA)
