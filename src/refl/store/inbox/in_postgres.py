"""The inbox in PostgreSQL. A change is one row, so it is on one shelf at a time."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any

from refl.errors import BadInput
from refl.store import postgres
from refl.store.change import Change
from refl.store.inbox.cards import Card, card_of, labels_of
from refl.store.inbox.catalog import Catalog
from refl.store.inbox.interface import Loaded, Shelf, WholeInbox, encoded, gone, oldest_first
from refl.store.layout import Layout
from refl.store.postgres import escaped, unescaped

if TYPE_CHECKING:
    from psycopg import Connection

# `record` has the bytes of an inbox file. The other columns only find it.
_TABLES = """
CREATE TABLE changes (
    id text COLLATE "C" PRIMARY KEY, shelf text NOT NULL, record bytea NOT NULL, reason text,
    owner text COLLATE "C" NOT NULL, rank text COLLATE "C" NOT NULL, age text COLLATE "C" NOT NULL,
    source text NOT NULL, kinds text NOT NULL, words text NOT NULL);
CREATE INDEX changes_by_owner ON changes (owner, shelf);
CREATE INDEX changes_by_rank ON changes (rank) WHERE shelf = 'inbox';
CREATE INDEX changes_by_age ON changes (age) WHERE shelf = 'rejected';
CREATE TABLE change_labels (
    label bigint, shelf text, age text COLLATE "C",
    id text COLLATE "C" REFERENCES changes ON DELETE CASCADE,
    PRIMARY KEY (label, shelf, age, id));
CREATE INDEX labels_by_id ON change_labels (id);
CREATE TABLE purged_changes (id text COLLATE "C" PRIMARY KEY);
"""
SCHEMA = postgres.Schema("inbox", [_TABLES])

_REWRITTEN = "record = %(record)s, rank = %(rank)s, words = %(words)s"
_ADD = f"""
INSERT INTO changes (shelf, record, {", ".join(Card._fields)})
VALUES (%(shelf)s, %(record)s, {", ".join(f"%({name})s" for name in Card._fields)})
ON CONFLICT (id) DO UPDATE SET {_REWRITTEN} RETURNING shelf
"""
_AMEND = f"UPDATE changes SET {_REWRITTEN} WHERE id = %(id)s AND shelf = %(shelf)s RETURNING shelf"


class PostgresCatalog(Catalog):
    _POSITION = "strpos"

    def __init__(self, layout: Layout) -> None:
        self._layout = layout

    def _select(self, query: str, values: Sequence[object]) -> list[Any]:
        with postgres.connection(self._layout, SCHEMA) as db:
            # Not prepared: a plan made while the tables were empty would be kept as they fill.
            return db.execute(query.replace("?", "%s"), values, prepare=False).fetchall()


class PostgresInbox(WholeInbox):
    def __init__(self, layout: Layout) -> None:
        super().__init__(layout)
        self.catalog = PostgresCatalog(layout)

    def close(self) -> None:
        """It holds no connection between calls."""

    def ids(self, shelf: Shelf = "inbox") -> list[str]:
        source, values = _on(shelf)
        return [id for (id,) in self._run(f"SELECT id FROM {source} ORDER BY id", *values)]

    def has(self, id: str, shelf: Shelf = "inbox") -> bool:
        source, values = _on(shelf)
        return bool(self._run(f"SELECT 1 FROM {source} AND id = %s", *values, escaped(id)))

    def load(self, id: str, shelf: Shelf = "inbox") -> Change:
        changes, damaged = self.load_each([id], shelf)
        if not changes:
            raise damaged[0] if damaged else gone(id)
        return changes[0]

    def load_all(self, shelf: Shelf = "inbox") -> Loaded:
        return self._loaded(shelf, "")

    def load_each(self, ids: Sequence[str], shelf: Shelf = "inbox") -> Loaded:
        if not ids:
            return [], []
        return self._loaded(shelf, "AND id = ANY(%s)", list(map(escaped, ids)))

    def add(self, change: Change, shelf: Shelf = "inbox") -> None:
        self._write(_ADD, change, shelf)

    def amend(self, change: Change) -> None:
        self._write(_AMEND, change, "inbox")

    def move(self, id: str, to: Shelf, source: Shelf = "inbox") -> None:
        with self.at_once():
            move = "UPDATE changes SET shelf = %s WHERE id = %s AND shelf = %s RETURNING id"
            if not self._run(move, to, id, source):
                raise gone(id)
            self._run("UPDATE change_labels SET shelf = %s WHERE id = %s", to, id)

    def discard(self, id: str) -> None:
        self._run("DELETE FROM changes WHERE id = %s AND shelf = 'inbox'", id)

    def remove(self, *ids: str) -> None:
        self._run("DELETE FROM changes WHERE id = ANY(%s)", list(ids))

    def erase(self, id: str) -> None:
        with self.at_once():
            self._run("INSERT INTO purged_changes VALUES (%s) ON CONFLICT DO NOTHING", id)
            self.remove(id)

    def rejection_reason(self, id: str) -> str | None:
        rows = self._run("SELECT reason FROM changes WHERE id = %s AND reason IS NOT NULL", id)
        return unescaped(rows[0][0]) if rows else None

    def reasons(self) -> dict[str, str]:
        rows = self._run("SELECT id, reason FROM changes WHERE reason IS NOT NULL ORDER BY id")
        return {id: unescaped(reason) for id, reason in rows}

    def set_reason(self, id: str, reason: str | None) -> None:
        kept = escaped(reason.encode(errors="replace").decode()) if reason else None
        self._run("UPDATE changes SET reason = %s WHERE id = %s", kept, id)

    def at_once(self) -> AbstractContextManager[Connection]:
        return postgres.transaction(self._layout, SCHEMA)

    def _write(self, statement: str, change: Change, shelf: Shelf) -> None:
        card = card_of(change)
        with self.at_once() as db:
            values = card._asdict() | {"shelf": shelf, "record": encoded(change)}
            if written := db.execute(statement, values, prepare=False).fetchone():
                self._run("DELETE FROM change_labels WHERE id = %s", change.id)
                labels = "INSERT INTO change_labels SELECT unnest(%s::bigint[]), %s, %s, %s"
                self._run(labels, list(labels_of(change)), written[0], card.age, change.id)

    def _loaded(self, shelf: Shelf, condition: str, *values: object) -> Loaded:
        changes, damaged = [], []
        query = f"SELECT id, record FROM changes WHERE shelf = %s {condition}"
        for id, data in self._run(query, shelf, *values):
            try:
                changes.append(self._decoded(id, data, f"The database's change {id}", shelf))
            except BadInput as error:
                damaged.append(error)
        return oldest_first(changes), damaged

    def _run(self, statement: str, *values: object) -> list[Any]:
        with postgres.connection(self._layout, SCHEMA) as db:
            cursor = db.execute(statement, values, prepare=False)
            return cursor.fetchall() if cursor.description else []


def _on(shelf: Shelf) -> tuple[str, list[str]]:
    if shelf == "purged":
        return "purged_changes WHERE true", []
    return "changes WHERE shelf = %s", [shelf]
