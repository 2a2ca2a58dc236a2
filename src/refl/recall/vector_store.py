"""Where the vectors of entries and of turns are kept, and the embedded side of that.

It searches exactly with numpy, which needs no SQLite extension, and is loaded only with a model.
"""

from __future__ import annotations

import heapq
import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple, Protocol

from refl.errors import Failed
from refl.store.database import is_damage, record, recorded, transaction

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Vector = NDArray[np.float32]

Query = tuple[str, Sequence[object]]  # SQL, and its values

_CHUNK = 4096
_SCALE = 127  # a byte for each number; finer steps change no ranking


class Space(NamedTuple):
    """Vectors that can be compared. A row has at most one in each space."""

    embedder: str
    part: str = ""  # which of a row's texts, if it has several

    @property
    def key(self) -> str:
        return f"{self.embedder}/{self.part}" if self.part else self.embedder


class CannotKeep(Failed):
    """The store of vectors can be read, but not written."""


class VectorStore(Protocol):
    """The vectors of the rows in view."""

    def missing(self, space: Space, of: Sequence[int] | None = None) -> list[int]:
        """The rows that should have a vector and have none, newest first; or those `of` these."""

    def keep(self, space: Space, rows: Sequence[int], vectors: Iterable[Vector]) -> None:
        """They may differ in length, in a space that is only read by `of`."""

    def of(self, space: Space, rows: Collection[int]) -> dict[int, Vector]:
        """As they are kept, which is in the steps of `in_steps`."""

    def keep_only(self, embedders: Collection[str]) -> bool:
        """Drop the vectors of any other embedder, in view or not. True if there were some."""

    def similarities(
        self,
        space: Space,
        target: NDArray[np.float32],
        k: int | None = None,
        also: Collection[int] = (),
    ) -> dict[int, float]:
        """Cosines with a vector of length 1: of every row, or of the `k` nearest and of `also`."""


class SqliteVectors:
    """In a table `vectors (row, embedder, vector)`, whose `embedder` is a space's key."""

    def __init__(self, db: sqlite3.Connection, embeddable: Query, in_view: Query) -> None:
        """`embeddable` selects the rows that should have one. `in_view` is a condition on `row`."""
        self._db, self._embeddable, self._in_view = db, embeddable, in_view

    def missing(self, space: Space, of: Sequence[int] | None = None) -> list[int]:
        if of is not None:
            has = "SELECT 1 FROM vectors WHERE row = ? AND embedder = ?"
            return [row for row in of if not self._db.execute(has, (row, space.key)).fetchone()]
        rows, values = self._embeddable
        query = f"""SELECT row FROM ({rows}) AS wanted WHERE NOT EXISTS
            (SELECT 1 FROM vectors WHERE row = wanted.row AND embedder = ?) ORDER BY row DESC"""
        return [row for (row,) in self._db.execute(query, (*values, space.key))]

    def keep(self, space: Space, rows: Sequence[int], vectors: Iterable[Vector]) -> None:
        pairs = zip(rows, map(in_steps, vectors), strict=True)
        with self._writing():
            self._db.executemany(
                "REPLACE INTO vectors VALUES (?, ?, ?)",
                [(row, space.key, each.tobytes()) for row, each in pairs],
            )

    def of(self, space: Space, rows: Collection[int]) -> dict[int, Vector]:
        import numpy as np

        condition, values = self._in_view
        query = f"""SELECT row, vector FROM vectors WHERE embedder = ? AND {condition}
                    AND row IN (SELECT value FROM json_each(?))"""
        found = self._db.execute(query, (space.key, *values, json.dumps([*rows])))
        return {row: np.frombuffer(blob, np.int8).astype("f4") for row, blob in found}

    def keep_only(self, embedders: Collection[str]) -> bool:
        if recorded(self._db, "embedder") == (names := " ".join(sorted(embedders))):
            return False
        query = """DELETE FROM vectors WHERE NOT EXISTS (SELECT 1 FROM json_each(?)
                   WHERE vectors.embedder = value OR vectors.embedder GLOB value || '/*')"""
        with self._writing():
            record(self._db, "embedder", names)
            return self._db.execute(query, (json.dumps([*embedders]),)).rowcount > 0

    def similarities(
        self,
        space: Space,
        target: NDArray[np.float32],
        k: int | None = None,
        also: Collection[int] = (),
    ) -> dict[int, float]:
        import numpy as np

        condition, values = self._in_view
        select = f"SELECT row, vector FROM vectors WHERE embedder = ? AND {condition}"
        cursor, found = self._db.execute(select, (space.key, *values)), dict[int, float]()
        while chunk := cursor.fetchmany(_CHUNK):
            rows, blobs = zip(*chunk, strict=True)
            matrix = np.frombuffer(b"".join(blobs), np.int8).reshape(len(rows), -1).astype("f4")
            cosines = matrix @ target / np.linalg.norm(matrix, axis=1).clip(1)
            found.update(zip(rows, cosines.tolist(), strict=True))
        if k is None:
            return found
        nearest = heapq.nlargest(k, found, key=found.__getitem__)
        return {row: found[row] for row in (*nearest, *also) if row in found}

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            with transaction(self._db):
                yield
        except sqlite3.OperationalError as error:
            if is_damage(error):
                raise
            raise CannotKeep(str(error), "Put that right, then run `refl index`.") from None


def in_steps(vector: Vector) -> NDArray[np.int8]:
    """Every back end keeps these whole numbers, so that their cosines agree."""
    import numpy as np

    return np.asarray(np.rint(vector / np.abs(vector).max().clip(1e-9) * _SCALE), np.int8)
