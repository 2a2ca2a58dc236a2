"""A vector for each word of a text, in the sense that it has there."""

from collections.abc import Mapping, Sequence
from itertools import accumulate, chain, pairwise
from typing import Any, NamedTuple

import numpy as np

from refl.models.library import ModelFile
from refl.models.llama.encoders import Embedder, Vectors, unit
from refl.models.llama.runtime import api

_MOST_TOKENS = 256


class Embedded(NamedTuple):
    whole: Vectors  # the text's own
    words: Vectors  # a row for each word that fitted, of zeros if the model drops the word


class WordEmbedder(Embedder):
    """For a model that pools by the mean, so that one pass gives both kinds of vector."""

    def __init__(self, file: ModelFile, settings: Mapping[str, Any]) -> None:
        super().__init__(file, settings)
        self._pooling = api.LLAMA_POOLING_TYPE_NONE

    def embed_words(self, prefix: str, texts: Sequence[Sequence[str]]) -> list[Embedded]:
        """Each text is given as its words and punctuation. The end of a long one is left out."""
        opening = self._opening + self.model.tokenize(prefix)
        room = min(self._window, _MOST_TOKENS) - len(opening) - len(self._closing)
        tokens = [self._fitting(words, room) for words in texts]
        sequences = [[*opening, *chain.from_iterable(each), *self._closing] for each in tokens]
        found = []
        for words, output in zip(tokens, self._outputs(sequences, self.width), strict=True):
            spans = pairwise(accumulate(map(len, words), initial=len(opening)))
            sums = np.array([output[start:end].sum(axis=0) for start, end in spans], np.float32)
            found.append(Embedded(unit(output.mean(axis=0)), unit(sums.reshape(-1, self.width))))
        return found

    def _fitting(self, words: Sequence[str], room: int) -> list[list[int]]:
        kept = []
        for tokens in map(self.model.tokenize, words):
            if (room := room - len(tokens)) < 0:
                break
            kept.append(tokens)
        return kept
