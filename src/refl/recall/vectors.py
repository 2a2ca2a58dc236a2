"""Embedding what a ranking has in view, and comparing a query with it."""

import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from refl.notices import notify
from refl.recall.ranking import Ranking
from refl.recall.vector_store import CannotKeep, Space

if TYPE_CHECKING:
    from refl.models.llama.encoders import Embedder

Progress = Callable[[int, int], None]

LONGEST_TEXT = 1000  # characters; about what the preset models were trained on
OF_TURNS = "turns"  # names the spaces of the turns' second embedder
_BATCH = 32
# A recall embeds a small backlog whole. Of a large one it takes a step, and says what is left.
_WORTH_SAYING, _SMALL_BACKLOG, _STEP = 100, 1500, 128
_MOST_SECONDS, _SECONDS_OF_A_STEP = 45, 0.5


class Vectors:
    def __init__(self, source: Ranking, embedder: "Embedder") -> None:
        self._source, self._store, self._embedder = source, source.vectors, embedder
        self._space = Space(embedder.model.file.sha256[:16])

    def missing(self) -> list[int]:
        """Newest first. A vector from another embedder counts as none."""
        return self._store.missing(self._space)

    def catch_up(self, first: Sequence[int]) -> None:
        """Embed the rows that words found, and as much of the backlog as a recall can wait for."""
        first = self._store.missing(self._space, first)
        missing = self.missing()
        is_small = len(missing) <= _SMALL_BACKLOG
        rows = list(dict.fromkeys((*first, *(missing if is_small else missing[:_STEP]))))
        if is_small and len(rows) > _WORTH_SAYING:
            notify(f"Embedding {len(rows):,} new texts, which takes up to a minute, once.")
        try:
            done = self.embed(rows, seconds=_MOST_SECONDS if is_small else _SECONDS_OF_A_STEP)
        except CannotKeep as error:
            notify(f"New texts cannot be embedded ({error}), so only words find them.")
            return
        if left := len(set(missing) - set(rows[:done])):
            notify(
                f"{left:,} texts are not embedded yet, so only words find them. Run `refl index`."
            )

    def embed(
        self, rows: list[int], seconds: float = float("inf"), on_progress: Progress | None = None
    ) -> int:
        if rows:
            self._drop_those_of_others()
        deadline = time.monotonic() + seconds
        for start in range(0, len(rows), _BATCH):
            if start and time.monotonic() > deadline:
                return start
            batch = rows[start : start + _BATCH]
            texts = {row: self._source.text(row)[:LONGEST_TEXT] for row in batch}
            batch = [row for row in batch if texts[row]]  # not a file that was edited by hand
            if batch:
                self._keep(batch, [texts[row] for row in batch])
            if on_progress:
                on_progress(min(start + _BATCH, len(rows)), len(rows))
        return len(rows)

    def similarities(
        self, query: str, k: int | None = None, also: Sequence[int] = ()
    ) -> dict[int, float]:
        """The cosine of every row in view that has a vector, or of the `k` nearest and `also`."""
        target = self._embedder.embed([query[-LONGEST_TEXT:]]).vectors[0]
        return self._store.similarities(self._space, target, k, also)

    def _drop_those_of_others(self) -> None:
        if self._store.keep_only([self._space.embedder, OF_TURNS]):
            notify("The embedder has changed, so texts are embedded again.")

    def _keep(self, rows: list[int], texts: list[str]) -> None:
        self._store.keep(self._space, rows, self._embedder.embed(texts).vectors)
