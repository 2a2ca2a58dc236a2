"""Advisory locks, which hold across machines. One ends with its holder's connection."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from refl.errors import Unavailable
from refl.store.layout import Layout
from refl.store.postgres.connections import connection

if TYPE_CHECKING:
    from psycopg import Connection


@contextmanager
def holding(
    layout: Layout, name: str, seconds: float = 20, busy: str | None = None, *, shared: bool = False
) -> Iterator[None]:
    """`busy` is what to say when the time runs out. Shared holders only keep out a sole one.

    If the database restarts, the lock is lost, and each later query of the block fails.
    """
    with connection(layout) as db:
        kind = "_shared" if shared else ""
        if not _try(db, name, kind) and not _wait(db, name, kind, seconds):
            busy = busy or "Another process is holding a lock in the database"
            raise Unavailable(busy, "Let it end, then try again.")
        try:
            yield
        finally:
            _release(db, name, kind)


@contextmanager
def trying(layout: Layout, name: str) -> Iterator[bool]:
    """Holds the lock if it is free, and tells whether it was."""
    with connection(layout) as db:
        is_held = _try(db, name)
        try:
            yield is_held
        finally:
            if is_held:
                _release(db, name)


def lock_until_commit(db: Connection, name: str) -> None:
    db.execute("SELECT pg_advisory_xact_lock(%s)", [_key(name)])


def _try(db: Connection, name: str, kind: str = "") -> bool:
    return db.execute(f"SELECT pg_try_advisory_lock{kind}(%s)", [_key(name)]).fetchone() == (True,)


def _wait(db: Connection, name: str, kind: str, seconds: float) -> bool:
    from psycopg.errors import LockNotAvailable

    limit = 0 if seconds == math.inf else max(1, int(seconds * 1000))
    with suppress(LockNotAvailable):
        with db.transaction(force_rollback=True):  # undoes the time limits, and not the lock
            db.execute(f"SET LOCAL lock_timeout = {limit}; SET LOCAL statement_timeout = 0")
            db.execute(f"SELECT pg_advisory_lock{kind}(%s)", [_key(name)])
        return True
    return False


def _release(db: Connection, name: str, kind: str = "") -> None:
    import psycopg

    with suppress(psycopg.Error):
        db.execute(f"SELECT pg_advisory_unlock{kind}(%s)", [_key(name)])
        return
    db.close()  # or it would go back to the pool with the lock


def _key(name: str) -> int:
    digest = hashlib.sha256(name.encode(errors="surrogatepass")).digest()
    return int.from_bytes(digest[:8], signed=True)
