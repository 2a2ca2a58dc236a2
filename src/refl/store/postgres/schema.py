"""Numbered migrations, counted apart for each part of refl, and which store a database is of."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from refl.errors import BadInput

if TYPE_CHECKING:
    from psycopg import Connection

_MIGRATING = 0x7265666C  # the key of an advisory lock
_FOUNDATION = """
CREATE SCHEMA IF NOT EXISTS refl;
CREATE TABLE refl.versions (part text PRIMARY KEY, version integer NOT NULL);
CREATE TABLE refl.store (id text NOT NULL, is_only boolean PRIMARY KEY DEFAULT true);
"""


@dataclass(frozen=True, eq=False)
class Schema:
    """The tables of one part. `migrations` are scripts or functions, and only ever added to."""

    part: str
    migrations: Sequence[str | Callable[[Connection], None]]


def claim(db: Connection, store_id: str, name: str) -> None:
    """Make an unused database this store's, and refuse another store's."""
    if db.info.parameter_status("server_encoding") != "UTF8":
        raise BadInput(f"The database {name} is not in UTF-8", "Make one with `createdb -E UTF8`.")
    with db.transaction():
        if not _is_founded(db):
            db.execute("SELECT pg_advisory_xact_lock(%s)", [_MIGRATING])
            if not _is_founded(db):  # another process may have been first
                db.execute(_FOUNDATION)
                db.execute("INSERT INTO refl.store VALUES (%s)", [store_id])
        if db.execute("SELECT id FROM refl.store").fetchall() != [(store_id,)]:
            raise BadInput(
                f"The database {name} holds another store's state", "Give each store its own."
            )


def migrate(db: Connection, schema: Schema, name: str) -> None:
    """Run what the database has not had, all or nothing."""
    wanted = len(schema.migrations)
    if (had := _version(db, schema)) < wanted:
        with db.transaction():
            db.execute("SELECT pg_advisory_xact_lock(%s)", [_MIGRATING])
            had = _version(db, schema)
            for step in schema.migrations[had:]:
                if isinstance(step, str):
                    db.execute(step)
                else:
                    step(db)
            db.execute(
                "INSERT INTO refl.versions VALUES (%s, %s)"
                " ON CONFLICT (part) DO UPDATE SET version = excluded.version",
                [schema.part, max(had, wanted)],
            )
    if had > wanted:
        raise BadInput(f"The database {name} was written by a newer refl", "Upgrade refl.")


def _is_founded(db: Connection) -> bool:
    query = "SELECT FROM pg_tables WHERE schemaname = 'refl' AND tablename = 'store'"
    return db.execute(query).rowcount > 0


def _version(db: Connection, schema: Schema) -> int:
    row = db.execute("SELECT version FROM refl.versions WHERE part = %s", [schema.part]).fetchone()
    return int(row[0]) if row else 0
