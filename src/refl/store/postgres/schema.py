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


def claim(db: Connection, store_id: str, name: str) -> bool:
    """Make an unused database this store's, and tell if it was one. Another store's is refused."""
    with db.transaction():
        if is_new := not is_founded(db, name):
            db.execute("SELECT pg_advisory_xact_lock(%s)", [_MIGRATING])
            if is_new := not is_founded(db, name):  # another process may have been first
                db.execute(_FOUNDATION)
                db.execute("INSERT INTO refl.store VALUES (%s)", [store_id])
        require_store(db, store_id, name)
    return is_new


def migrate(db: Connection, schema: Schema, name: str) -> None:
    """Run what the database has not had, all or nothing."""
    if require_known(db, schema, name) == len(schema.migrations):
        return
    with db.transaction():
        db.execute("SELECT pg_advisory_xact_lock(%s)", [_MIGRATING])
        for step in schema.migrations[require_known(db, schema, name) :]:
            if isinstance(step, str):
                db.execute(step)
            else:
                step(db)
        db.execute(
            "INSERT INTO refl.versions VALUES (%s, %s)"
            " ON CONFLICT (part) DO UPDATE SET version = excluded.version",
            [schema.part, len(schema.migrations)],
        )


def is_founded(db: Connection, name: str) -> bool:
    if db.info.parameter_status("server_encoding") != "UTF8":
        raise BadInput(f"The database {name} is not in UTF-8", "Make one with `createdb -E UTF8`.")
    query = "SELECT FROM pg_tables WHERE schemaname = 'refl' AND tablename = 'store'"
    return db.execute(query).rowcount > 0


def require_store(db: Connection, store_id: str, name: str) -> None:
    if db.execute("SELECT id FROM refl.store").fetchall() != [(store_id,)]:
        raise BadInput(
            f"The database {name} holds another store's state", "Give each store its own."
        )


def require_known(db: Connection, schema: Schema, name: str) -> int:
    """How many of its migrations the database has had."""
    row = db.execute("SELECT version FROM refl.versions WHERE part = %s", [schema.part]).fetchone()
    if (had := int(row[0]) if row else 0) > len(schema.migrations):
        raise BadInput(f"The database {name} was written by a newer refl", "Upgrade refl.")
    return had
