"""The index's rows in the SQLite file that `indexing` keeps."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Sequence
from typing import TYPE_CHECKING

from refl.recall import bitsets, postings
from refl.recall.table import ALL, Among, Field, Indexed, version_in
from refl.store.database import recorded

if TYPE_CHECKING:
    from refl.recall.vector_store import VectorStore

_LISTED = "IN (SELECT value FROM json_each(?))"


class SqliteTable:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def position(self) -> str:
        return f"{recorded(self._db, 'generation')} {recorded(self._db, 'version') or 0}"

    def touched_since(self, position: str) -> list[str] | None:
        if (version := version_in(position, self.position())) is None:
            return None
        found = self._db.execute("SELECT path FROM touched WHERE version > ?", (version,))
        return [path for (path,) in found]

    def count(self) -> int:
        return int(recorded(self._db, "count") or 0)

    def having(self, terms: Sequence[str]) -> list[int]:
        return [postings.rows_with(self._db, term) for term in terms]

    def starting(self, prefix: str) -> int:
        return postings.rows_starting(self._db, prefix)

    def expired(self, day: str) -> int:
        found = self._db.execute("SELECT row FROM entries WHERE expires < ?", (day,))
        return bitsets.from_rows([row for (row,) in found])

    def in_set(self, bits: Sequence[int]) -> list[Indexed]:
        return self.where("row", bits, ALL)

    def select(self, among: Among) -> list[Indexed]:
        return self._select("1", [], among, "row")

    def lesson_ids(self, among: Among) -> list[str]:
        condition, values = _condition(among)
        query = f"SELECT id FROM entries WHERE section IS NOT NULL AND {condition} ORDER BY row"
        return [id for (id,) in self._db.execute(query, values)]

    def where(self, field: Field, values: Sequence[str | int], among: Among) -> list[Indexed]:
        return self._select(f"{field} {_LISTED}", [json.dumps(values)], among, "row")

    def foremost(self, section: str, among: Among, k: int) -> list[Indexed]:
        found, order = [], "importance DESC, changed DESC, row DESC"
        for scope in among.scopes or ():  # one at a time, so that the index gives the order
            wanted, rest = "section = ? AND scope = ?", among._replace(scopes=None)
            found += self._select(wanted, [section, scope], rest, order, k)
        return sorted(found, key=lambda each: (-each.importance, -each.changed))[:k]

    def newest(self, among: Among, k: int) -> list[Indexed]:
        return self._select("1", [], among, "changed DESC, row DESC", k)

    def vectors(self, among: Among) -> VectorStore:
        from refl.recall.vector_store import SqliteVectors

        condition, values = _condition(among)
        rows = f"SELECT row FROM entries WHERE {condition}"
        return SqliteVectors(self._db, (rows, values), (f"row IN ({rows})", values))

    def _select(
        self, wanted: str, values: list[object], among: Among, order: str, k: int = -1
    ) -> list[Indexed]:
        condition, more = _condition(among, by_scope=not values)
        query = f"SELECT * FROM entries WHERE {wanted} AND {condition} ORDER BY {order} LIMIT ?"
        return list(map(Indexed._make, self._db.execute(query, (*values, *more, k))))


def _condition(among: Among, *, by_scope: bool = True) -> tuple[str, list[object]]:
    parts: dict[str, object] = {}
    if among.scopes is not None:
        # The plus keeps SQLite from choosing its index by this condition.
        parts[f"{'' if by_scope else '+'}scope {_LISTED}"] = json.dumps(among.scopes)
    if among.projects is not None:
        parts[f"ifnull(project, '') {_LISTED}"] = json.dumps([p or "" for p in among.projects])
    if among.day:
        parts["(expires IS NULL OR expires >= ?)"] = among.day
    if among.skills is not None:
        parts["(path GLOB 'memories/*') != ?"] = among.skills
    return " AND ".join(parts) or "1", list(parts.values())
