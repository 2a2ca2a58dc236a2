"""Vectors in pgvector. The search is exact, so it finds what the embedded one does."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING, Any

from refl.recall.vector_store import Query, Space, in_steps
from refl.store import postgres
from refl.store.layout import Layout

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from refl.recall.vector_store import Vector

# To look for other embedders' vectors reads a whole table, so a process does it once.
_kept_only: dict[tuple[str | None, str], set[str]] = {}


class PostgresVectors:
    """In a `table (row, embedder, vector halfvec)`, whose rows refer to those of `owner`."""

    def __init__(
        self,
        layout: Layout,
        schemas: Sequence[postgres.Schema],
        table: str,
        owner: str,
        embeddable: Query,
        in_view: Query,
    ) -> None:
        """`embeddable` selects the rows that should have one. `in_view` is a condition on `row`."""
        self._layout, self._schemas, self._table, self._owner = layout, schemas, table, owner
        self._embeddable, self._in_view = embeddable, in_view

    def missing(self, space: Space, of: Sequence[int] | None = None) -> list[int]:
        listed = "SELECT unnest(%s::bigint[]) AS row", [[*(of or ())]]
        rows, values = self._embeddable if of is None else listed
        query = f"""SELECT row FROM ({rows}) AS wanted WHERE NOT EXISTS (
                        SELECT FROM {self._table} WHERE row = wanted.row AND embedder = %s)
                    ORDER BY row DESC"""
        found = [row for (row,) in self._run(query, *values, space.key)]
        return found if of is None else sorted(found, key=of.index)

    def keep(self, space: Space, rows: Sequence[int], vectors: Iterable[Vector]) -> None:
        # The join leaves out a row that was erased while its text was being embedded.
        query = f"""INSERT INTO {self._table} (row, embedder, vector)
                    SELECT row, %s, given::halfvec
                    FROM unnest(%s::bigint[], %s::text[]) AS new (row, given)
                    JOIN {self._owner} USING (row) ORDER BY row FOR KEY SHARE OF {self._owner}
                    ON CONFLICT (row, embedder) DO UPDATE SET vector = excluded.vector
                    RETURNING 1"""
        self._run(query, space.key, [*rows], [str(in_steps(each).tolist()) for each in vectors])

    def of(self, space: Space, rows: Collection[int]) -> dict[int, Vector]:
        import numpy as np

        condition, values = self._in_view
        # As bytes, which are far quicker to read than digits. Four of them give the length.
        query = f"""SELECT row, halfvec_send(vector) FROM {self._table}
                    WHERE embedder = %s AND {condition} AND row = ANY(%s::bigint[])"""
        found = self._run(query, space.key, *values, [*rows])
        return {row: np.frombuffer(data, ">f2", offset=4).astype("f4") for row, data in found}

    def keep_only(self, embedders: Collection[str]) -> bool:
        if _kept_only.get(place := (self._layout.database, self._table)) == set(embedders):
            return False
        query = f"""WITH gone AS (DELETE FROM {self._table}
                                  WHERE split_part(embedder, '/', 1) != ALL(%s) RETURNING 1)
                    SELECT FROM gone LIMIT 1"""
        had_others = bool(self._run(query, [*embedders]))
        _kept_only[place] = set(embedders)
        return had_others

    def similarities(
        self,
        space: Space,
        target: NDArray[np.float32],
        k: int | None = None,
        also: Collection[int] = (),
    ) -> dict[int, float]:
        condition, values = self._in_view
        cosine = "coalesce(nullif(1 - (vector::vector <=> %s::vector), 'NaN'), 0)"
        select = f"""SELECT row, {cosine} AS cosine FROM {self._table}
                     WHERE embedder = %s AND {condition}"""
        given = str(target.tolist()), space.key, *values
        query = f"""({select} ORDER BY cosine DESC, row LIMIT %s)
                    UNION ALL {select} AND row = ANY(%s::bigint[])"""
        return dict(self._run(query, *given, k, *given, [*also]))

    def _run(self, query: str, *values: object) -> list[Any]:
        with postgres.connection(self._layout, *self._schemas) as db:
            return db.execute(query, values, prepare=False).fetchall()
