"""The index's rows in PostgreSQL. Others can write there, so each is checked against the ledger."""

import sqlite3
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from refl.errors import ReflError
from refl.formats import memory
from refl.notices import notify
from refl.recall import bitsets
from refl.recall.entry_rows import read_row
from refl.recall.postgres.entry_tables import COLUMNS, SCHEMA, VECTORS, loaded, stored
from refl.recall.postgres.vectors import PostgresVectors
from refl.recall.table import ALL, Among, Field, Indexed, version_in
from refl.recall.vector_store import VectorStore
from refl.store import postgres
from refl.store.layout import Layout
from refl.store.ledger import Ledger

_MATCHES = "terms @@ %s::tsquery"
_TERMS_AT_ONCE = 24  # each row that has one of them is tested for all


class PostgresTable:
    def __init__(
        self, layout: Layout, ledger: Ledger, scopes: tuple[str, ...] | None, position: str
    ) -> None:
        """With `scopes`, it is as if there were no rows but theirs."""
        self._layout, self._ledger, self._scopes = layout, ledger, scopes
        self._position, self._receipts = position, ledger.position()
        self._count: int | None = None

    def position(self) -> str:
        return self._position

    def touched_since(self, position: str) -> list[str] | None:
        if (version := version_in(position, self._position)) is None:
            return None
        found = self._run("SELECT path FROM entries_touched WHERE version > %s", [version])
        return [postgres.unescaped(path) for (path,) in found]

    def count(self) -> int:
        if self._count is None:
            condition, values = self._condition(ALL)
            self._count = self._run(f"SELECT count(*) FROM entries WHERE {condition}", values)[0][0]
        return self._count

    def having(self, terms: Sequence[str]) -> list[int]:
        # Quoted, so that nothing typed is an operator. No term has a quotation mark.
        quoted = [f"'{term}'" for term in terms]
        parts = (quoted[at : at + _TERMS_AT_ONCE] for at in range(0, len(quoted), _TERMS_AT_ONCE))
        return [rows for part in parts for rows in self._sets(_MATCHES, " | ".join(part), part)]

    def starting(self, prefix: str) -> int:
        return self._sets(_MATCHES, f"'{prefix}':*")[0]

    def expired(self, day: str) -> int:
        return self._sets("expires < %s", day)[0]

    def in_set(self, bits: Sequence[int]) -> list[Indexed]:
        return self.where("row", bits, ALL)

    def select(self, among: Among) -> list[Indexed]:
        return self._select("true", [], among, "row")

    def lesson_ids(self, among: Among) -> list[str]:
        condition, values = self._condition(among)
        query = f"SELECT id FROM entries WHERE section IS NOT NULL AND {condition} ORDER BY row"
        return [postgres.unescaped(id) for (id,) in self._run(query, values)]

    def where(self, field: Field, values: Sequence[str | int], among: Among) -> list[Indexed]:
        return self._select(f"{field} = ANY(%s)", [stored(values)], among, "row")

    def foremost(self, section: str, among: Among, k: int) -> list[Indexed]:
        found, order = [], "importance DESC, changed DESC, row DESC"
        for scope in among.scopes or ():  # one at a time, so that the index gives the order
            found += self._select("section = %s AND scope = %s", [section, scope], among, order, k)
        return sorted(found, key=lambda each: (-each.importance, -each.changed))[:k]

    def newest(self, among: Among, k: int) -> list[Indexed]:
        return self._select("true", [], among, "changed DESC, row DESC", k)

    def vectors(self, among: Among) -> VectorStore:
        condition, values = self._condition(among)
        rows = f"SELECT row FROM entries WHERE {condition}"
        return PostgresVectors(
            *(self._layout, (SCHEMA, VECTORS), "entry_vectors", "entries"),
            *((rows, values), (f"row IN ({rows})", values)),
        )

    def _sets(self, wanted: str, value: str, each_of: Sequence[str] = ()) -> list[int]:
        """The rows that are `wanted`, as one set, or as one for `each_of` some terms."""
        condition, values = self._condition(ALL)
        listed = "string_agg(row::text, ' ')"
        columns = ", ".join([f"{listed} FILTER (WHERE {_MATCHES})"] * len(each_of)) or listed
        query = f"SELECT {columns} FROM entries WHERE {wanted} AND {condition}"
        found = self._run(query, [*each_of, value, *values])[0]
        return [bitsets.from_rows(list(map(int, (each or "").split()))) for each in found]

    def _select(
        self, wanted: str, values: list[Any], among: Among, order: str, k: int | None = None
    ) -> list[Indexed]:
        condition, more = self._condition(among)
        query = f"SELECT {COLUMNS} FROM entries WHERE {wanted} AND {condition}"
        found = self._run(f"{query} ORDER BY {order} LIMIT %s", [*values, *more, k])
        return self._approved(list(map(loaded, found)))

    def _condition(self, among: Among) -> tuple[str, list[Any]]:
        parts: list[tuple[str, Any]] = []
        for scopes in {self._scopes, among.scopes}:
            if scopes is not None:
                parts.append(("scope = ANY(%s)", stored(scopes)))
        if among.projects is not None:
            names = stored([each or "" for each in among.projects])
            parts.append(("coalesce(project, '') = ANY(%s)", names))
        if among.day:
            parts.append(("(expires IS NULL OR expires >= %s)", among.day))
        if among.skills is not None:
            parts.append(("starts_with(path, 'memories/') != %s", among.skills))
        return " AND ".join(sql for sql, _ in parts) or "true", [value for _, value in parts]

    def _run(self, query: str, values: list[Any]) -> list[Any]:
        with postgres.connection(self._layout, SCHEMA) as db:
            # Not prepared, since the best plan depends on how rare a term or a scope is.
            return db.execute(query, values, prepare=False).fetchall()

    def _approved(self, rows: list[Indexed]) -> list[Indexed]:
        if all(map(self._is_approved, rows)):
            return rows
        with suppress(sqlite3.OperationalError):  # a purge has just deleted its file
            self._ledger.sync()  # another process may have indexed a newer approval
        approved = list(filter(self._is_approved, rows))
        if len(approved) < len(rows) and self._ledger.position() == self._receipts:
            notify("The search index has rows that no receipt explains. Run `refl index`.")
        return approved

    def _is_approved(self, row: Indexed) -> bool:
        """Whether a receipt vouches for all that is shown of it, and for whose it is."""
        if self._ledger.state(row.path) != (row.sha256, row.mode):
            return False
        if not (row.is_skill or row.project or row.source):  # most need no file read
            return row.scope == memory.folder_of(row.path) and row.id in self._ledger
        try:
            true = read_row(self._ledger, row.path)
        except ReflError as error:
            notify(f"Left out of recall: {error}")
            return False
        return true is not None and true._replace(row=row.row, body=row.body) == row
