"""Turns by the meaning of each word, so that "pets" finds a puppy in a turn about much else.

One vector for a whole turn is mostly its greeting and its small talk.
"""

import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from refl.recall.ranking import Ranking
from refl.recall.terms import terms
from refl.recall.vector_store import Space
from refl.recall.vectors import LONGEST_TEXT, OF_TURNS, Vectors

if TYPE_CHECKING:
    from refl.models.llama.word_embedder import Embedded, WordEmbedder

# The preset was trained with these before its texts.
_QUERY, _PASSAGE = "query: ", "passage: "
# Its cosines lie close together. They are spread out, so that one set of weights serves all.
_UNRELATED, _SPAN = 0.74, 0.22
_MOST_WORDS = 40  # of a turn; pgvector holds 16,000 numbers in a value
_WORD = re.compile(r"\w+(?:['\u2019]\w+)*|\S")

_SHARES = {-2: 0.7, -1: 0.9, 0: 1, 1: 0.7, 2: 0.5}  # of a match in the turn so many later
_REACH = 3


class WordVectors(Vectors):
    def __init__(self, source: Ranking, embedder: "WordEmbedder") -> None:
        super().__init__(source, embedder)
        self._model = embedder
        self._space = Space(OF_TURNS, self._space.embedder)
        self._of_words = Space(OF_TURNS, f"{self._space.part}-words")
        self._asked: dict[str, NDArray[np.float32]] = {}

    def similarities(
        self, query: str, k: int | None = None, also: Sequence[int] = ()
    ) -> dict[int, float]:
        words = _WORD.findall(query[-LONGEST_TEXT:])
        (embedded,) = self._model.embed_words(_QUERY, [words])
        self._asked = _telling(words, embedded)
        cosines = self._store.similarities(self._space, embedded.whole, k, also)
        return {row: min((each - _UNRELATED) / _SPAN, 1) for row, each in cosines.items()}

    def matches(self, rows: list[int], weight_of: Callable[[str], float]) -> dict[int, float]:
        """How well the words of the last query are met in and around each turn. The worst has 0."""
        steps = range(-_REACH, _REACH + 1)
        kept = self._store.of(self._of_words, {row + step for row in rows for step in steps})
        if not (kept and self._asked):
            return {}
        asked = np.array([*self._asked.values()])
        weights = np.array([*map(weight_of, self._asked)]) ** 2
        best = {row: _best_cosines(asked, each) for row, each in kept.items()}
        usual = np.mean([*best.values()], axis=0)  # some words are a little like any other

        def match(row: int) -> float:
            above = {step: best.get(row + step, usual) - usual for step in steps}
            word_by_word = np.max([above[step] * share for step, share in _SHARES.items()], axis=0)
            in_one_turn = max(weights @ each for each in above.values())
            return float((weights @ word_by_word + in_one_turn) / weights.sum())

        found = {row: match(row) for row in rows}
        worst = min(found.values())
        return {row: value - worst for row, value in found.items()}

    def _drop_those_of_others(self) -> None:
        """The first embedder's stay beside these."""

    def _keep(self, rows: list[int], texts: list[str]) -> None:
        words = [_WORD.findall(text) for text in texts]
        embedded = self._model.embed_words(_PASSAGE, words)
        of_words = [
            np.concatenate([*_telling(*pair).values()] or [pair[1].whole])
            for pair in zip(words, embedded, strict=True)
        ]
        # The turn's own goes last, since a turn that has one counts as done.
        self._store.keep(self._of_words, rows, of_words)
        self._store.keep(self._space, rows, [each.whole for each in embedded])


def _telling(words: list[str], embedded: "Embedded") -> dict[str, NDArray[np.float32]]:
    """The first mention of each word that a search by words would use."""
    found: dict[str, NDArray[np.float32]] = {}
    for word, vector in zip(words, embedded.words, strict=False):
        if len(found) < _MOST_WORDS and terms(word):
            found.setdefault(word, vector)
    return found


def _best_cosines(asked: NDArray[np.float32], kept: NDArray[np.float32]) -> NDArray[np.float32]:
    """For each asked word, its cosine with the nearest of a turn's."""
    words = kept.reshape(-1, asked.shape[1])
    return np.asarray((asked @ words.T / np.linalg.norm(words, axis=1).clip(1)).max(axis=1))
