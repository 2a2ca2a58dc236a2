"""Embeddings in SQLite, searched exactly with numpy, which needs no SQLite extension."""

import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from refl.notices import notify
from refl.recall.ranking import Ranking
from refl.store.database import record, recorded, transaction

if TYPE_CHECKING:
    from refl.models.llama.encoders import Embedder

Progress = Callable[[int, int], None]

LONGEST_TEXT = 1000  # characters; about what the preset models were trained on
_BATCH, _CHUNK = 64, 4096
_SCALE = 127  # a byte for each number; finer steps change no ranking
# A recall embeds a small backlog whole. Of a large one it takes a step, and says what is left.
_WORTH_SAYING, _SMALL_BACKLOG, _STEP, _MOST_SECONDS = 100, 1500, 128, 45


class Vectors:
    def __init__(self, source: Ranking, embedder: "Embedder") -> None:
        self._source, self._db, self._embedder = source, source.db, embedder
        self._name = embedder.model.file.sha256[:16]

    def missing(self) -> list[int]:
        """Newest first. A vector from another embedder counts as none."""
        query, values = self._source.embeddable()
        query += " AND row NOT IN (SELECT row FROM vectors WHERE embedder = ?) ORDER BY row DESC"
        return [row for (row,) in self._db.execute(query, (*values, self._name))]

    def catch_up(self, first: Sequence[int]) -> None:
        """Embed the rows that words found, and as much of the backlog as a recall can wait for."""
        query = "SELECT 1 FROM vectors WHERE row = ? AND embedder = ?"
        first = [row for row in first if not self._db.execute(query, (row, self._name)).fetchone()]
        missing = self.missing()
        rows = missing if len(missing) <= _SMALL_BACKLOG else missing[:_STEP]
        rows = list(dict.fromkeys((*first, *rows)))
        if len(rows) > _WORTH_SAYING and len(missing) <= _SMALL_BACKLOG:
            notify(f"Embedding {len(rows):,} new texts, which takes up to a minute, once.")
        done = self.embed(rows, deadline=time.monotonic() + _MOST_SECONDS)
        if left := len(set(missing) - set(rows[:done])):
            notify(
                f"{left:,} texts are not embedded yet, so only words find them. Run `refl index`."
            )

    def embed(
        self, rows: list[int], deadline: float = float("inf"), on_progress: Progress | None = None
    ) -> int:
        for start in range(0, len(rows), _BATCH):
            if time.monotonic() > deadline:
                return start
            batch = rows[start : start + _BATCH]
            texts = {row: self._source.text(row)[:LONGEST_TEXT] for row in batch}
            batch = [row for row in batch if texts[row]]  # not a file that was edited by hand
            if batch:
                self._keep(batch, self._embedder.embed([texts[row] for row in batch]).vectors)
            if on_progress:
                on_progress(min(start + _BATCH, len(rows)), len(rows))
        return len(rows)

    def similarities(self, query: str) -> dict[int, float]:
        """The cosine of every row in view that has a vector."""
        target = self._embedder.embed([query]).vectors[0]
        condition, values = self._source.in_view()
        select = f"SELECT row, vector FROM vectors WHERE embedder = ? AND {condition}"
        cursor, found = self._db.execute(select, (self._name, *values)), dict[int, float]()
        while chunk := cursor.fetchmany(_CHUNK):
            rows, blobs = zip(*chunk, strict=True)
            matrix = np.frombuffer(b"".join(blobs), np.int8).reshape(len(rows), -1).astype("f4")
            cosines = matrix @ target / np.linalg.norm(matrix, axis=1).clip(1)
            found.update(zip(rows, cosines.tolist(), strict=True))
        return found

    def _keep(self, rows: list[int], vectors: "np.typing.NDArray[np.float32]") -> None:
        peaks = np.abs(vectors).max(axis=1, keepdims=True).clip(1e-9)
        packed = np.rint(vectors / peaks * _SCALE).astype(np.int8)
        with transaction(self._db):
            if recorded(self._db, "embedder") not in ("", self._name):
                notify("The embedder has changed, so texts are embedded again.")
            record(self._db, "embedder", self._name)
            self._db.executemany(
                "REPLACE INTO vectors VALUES (?, ?, ?)",
                [(row, self._name, each.tobytes()) for row, each in zip(rows, packed, strict=True)],
            )
