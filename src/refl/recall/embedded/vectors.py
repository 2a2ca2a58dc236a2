"""The turns' vectors in the SQLite file.

Its table takes one vector for each row, and a new key would make released versions refuse the
file. So a turn's second vector, that of a space with a `part`, is kept under the negated row.
"""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from refl.recall.turns import SPOKEN
from refl.recall.vector_store import Space, SqliteVectors

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class TurnVectors:
    def __init__(self, db: sqlite3.Connection, turns: str) -> None:
        """`turns` are those in view, for FROM."""
        self._db, self._turns = db, turns

    def missing(self, space: Space, of: Sequence[int] | None = None) -> list[int]:
        sign = _sign(space)
        kept = self._table(sign).missing(space, of and [sign * row for row in of])
        rows = [sign * row for row in kept]
        return sorted(rows, reverse=True) if of is None else rows

    def keep(self, space: Space, rows: Sequence[int], vectors: NDArray[np.float32]) -> None:
        sign = _sign(space)
        self._table(sign).keep(space, [sign * row for row in rows], vectors)

    def keep_only(self, embedders: Collection[str]) -> bool:
        return self._table(1).keep_only(embedders)

    def similarities(
        self,
        space: Space,
        target: NDArray[np.float32],
        k: int | None = None,
        also: Collection[int] = (),
    ) -> dict[int, float]:
        sign = _sign(space)
        found = self._table(sign).similarities(space, target, k, [sign * row for row in also])
        return {sign * row: cosine for row, cosine in found.items()}

    def _table(self, sign: int) -> SqliteVectors:
        rows = f"SELECT {sign} * row AS row FROM {self._turns}"
        # Tool traffic is most of an agent's transcript, and words find it better.
        spoken = f"{rows} WHERE traits & {SPOKEN}"
        return SqliteVectors(self._db, (spoken, ()), (f"row IN ({rows})", ()))


def drop(db: sqlite3.Connection, rows: list[int]) -> None:
    both = json.dumps([*rows, *(-row for row in rows)])
    db.execute("DELETE FROM vectors WHERE row IN (SELECT value FROM json_each(?))", (both,))


def _sign(space: Space) -> int:
    return -1 if space.part else 1
