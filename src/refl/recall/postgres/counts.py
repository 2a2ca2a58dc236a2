"""Counts in PostgreSQL, where every process adds to the same rows."""

from __future__ import annotations

import time
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any
from uuid import UUID

from refl.recall.counts import ApprovalNote, adds_up, as_kept, identity
from refl.recall.postgres import waiting_counts
from refl.recall.postgres.keys import digest_of, loaded, owned_by, owner_of, stored
from refl.recall.tally import BY_THE_HOOK, Event
from refl.recall.usage import Use
from refl.store import postgres
from refl.store.layout import Layout

if TYPE_CHECKING:
    from psycopg import Connection

_TABLES = """
CREATE TABLE uses (digest uuid PRIMARY KEY, key text NOT NULL, times bigint, last float8);
CREATE TABLE events (
    digest uuid PRIMARY KEY, owner bigint NOT NULL, adds_up boolean NOT NULL, what text, id text,
    time float8, session text, "user" text, project text, turn text, times integer);
CREATE INDEX ON events (owner);
-- The planner's statistics hold samples of a column, which an erasure would not reach.
ALTER TABLE events ALTER session SET STATISTICS 0, ALTER "user" SET STATISTICS 0,
    ALTER project SET STATISTICS 0;
CREATE TABLE erased_owners (owner bigint PRIMARY KEY, time float8 NOT NULL);
CREATE TABLE approval_notes (
    change text, sha256 text, head text, starts integer[], PRIMARY KEY (change, sha256));
CREATE TABLE moved_parts (digest uuid PRIMARY KEY);
"""
SCHEMA = postgres.Schema("counts", [_TABLES])
# Both go in the order of their keys, so that two processes do not deadlock.
_ADD_USES = """
INSERT INTO uses SELECT * FROM unnest(%s::uuid[], %s::text[], %s::bigint[], %s::float8[]) ORDER BY 1
ON CONFLICT (digest) DO UPDATE
SET times = uses.times + excluded.times, last = greatest(uses.last, excluded.last)"""
_ADD_EVENTS = """
INSERT INTO events SELECT * FROM unnest(
    %s::uuid[], %s::bigint[], %s::boolean[], %s::text[], %s::text[], %s::float8[], %s::text[],
    %s::text[], %s::text[], %s::text[], %s::integer[]
) ORDER BY 1
ON CONFLICT (digest) DO UPDATE SET times = events.times + excluded.times WHERE excluded.adds_up"""
_ERASING = 0x636F756E7473  # the key of an advisory lock
_ERASURE_KEPT = 86_400  # seconds; far longer than a count waits in a process


class PostgresCounts:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout

    def uses(self) -> dict[str, Use]:
        with self._up_to_date() as db:
            found = db.execute("SELECT key, times, last FROM uses").fetchall()
        return {postgres.unescaped(key): Use(times, last) for key, times, last in found}

    def add(self, uses: Mapping[str, Use], events: Iterable[Event]) -> None:
        with postgres.transaction(self._layout, SCHEMA) as db:
            if uses:
                rows = [(digest_of(key), key, n, float(last)) for key, (n, last) in uses.items()]
                db.execute(_ADD_USES, _columns(rows))
            if new := _by_digest(_not_erased(db, list(map(as_kept, events)))):
                db.execute(
                    _ADD_EVENTS,
                    _columns((key, owner_of(e.user), adds_up(e), *e) for key, e in new.items()),
                )

    def erase_uses(self, keys: Collection[str]) -> None:
        with self._up_to_date() as db:
            db.execute("DELETE FROM uses WHERE digest = ANY(%s)", [list(map(digest_of, keys))])

    def select(
        self, query: str, values: Sequence[object], folders: Collection[str] | None
    ) -> list[tuple[Any, ...]]:
        noted = f"WITH noted AS (SELECT * FROM events WHERE {owned_by(folders)})"
        with self._up_to_date() as db:
            found = db.execute(f"{noted} {query.replace('?', '%s')}", stored(values), prepare=False)
            return [tuple(loaded(each)) for each in found.fetchall()]

    def erase_events(self, events: Collection[Event], user: str | None) -> None:
        with self._up_to_date() as db, db.transaction():
            db.execute("SELECT pg_advisory_xact_lock(%s)", [_ERASING])
            db.execute("DELETE FROM events WHERE digest = ANY(%s)", [[*_by_digest(events)]])
            if user:
                owner, now = owner_of(user), time.time()
                own = 'DELETE FROM events WHERE owner = %s AND "user" = %s'
                db.execute(own, stored([owner, user]))
                old = "DELETE FROM erased_owners WHERE owner = %s OR time < %s"
                db.execute(old, [owner, now - _ERASURE_KEPT])
                db.execute("INSERT INTO erased_owners VALUES (%s, %s)", [owner, now])

    def note_approvals(self, notes: Sequence[ApprovalNote]) -> None:
        insert = "INSERT INTO approval_notes VALUES (%s, %s, %s, %s) ON CONFLICT DO NOTHING"
        with postgres.transaction(self._layout, SCHEMA) as db:
            db.cursor().executemany(insert, map(stored, notes))

    def approval_notes(self, change: str) -> list[ApprovalNote]:
        with postgres.connection(self._layout, SCHEMA) as db:
            found = db.execute("SELECT * FROM approval_notes WHERE change = %s", [change])
            return list(map(ApprovalNote._make, found))

    def _up_to_date(self) -> AbstractContextManager[Connection]:
        waiting_counts.flush()
        return postgres.connection(self._layout, SCHEMA)


def _not_erased(db: Connection, events: list[Event]) -> list[Event]:
    """What waited in a process while its user was erased would bring the name back."""
    if not (owners := {e.user: owner_of(e.user) for e in events if e.what in BY_THE_HOOK}):
        return events
    db.execute("SELECT pg_advisory_xact_lock_shared(%s)", [_ERASING])
    query = "SELECT owner, time FROM erased_owners WHERE owner = ANY(%s)"
    erased = dict[int, float](db.execute(query, [[*owners.values()]]).fetchall())
    return [
        each
        for each in events
        if each.what not in BY_THE_HOOK or each.time >= erased.get(owners[each.user], each.time)
    ]


def _by_digest(events: Iterable[Event]) -> dict[UUID, Event]:
    """One statement cannot change a row twice."""
    found: dict[UUID, Event] = {}
    for each in events:
        if not (first := found.get(key := digest_of(*identity(each)))):
            found[key] = each._replace(time=float(each.time))
        elif adds_up(each):
            found[key] = first._replace(times=first.times + each.times)
    return found


def _columns(rows: Iterable[Sequence[object]]) -> list[list[object]]:
    return list(map(stored, zip(*rows, strict=True)))
