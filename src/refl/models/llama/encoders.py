"""Embeddings and cross-encoder scores."""

import heapq
import math
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from refl.errors import BadInput
from refl.models.interface import SEGMENT_OFFSET_KEY, WINDOW_KEY
from refl.models.library import ModelFile
from refl.models.llama.model import Model, Run, compute
from refl.models.llama.runtime import api

Vectors = NDArray[np.float32]

_MOST_SEQUENCES = 64
_LONGEST_WINDOW = 2048
# Attention spans a whole batch, across its sequences, so on a CPU big batches are slower.
# llama.cpp works in tiles of 64 tokens there, and has a slow path for less than one.
_CPU_BATCH, _GPU_BATCH = 120, 2048


class Embeddings(NamedTuple):
    vectors: Vectors  # a row of length 1 for each text
    split: list[int]  # the texts that were too long, and are the mean of their parts


class Scores(NamedTuple):
    scores: list[float]
    split: list[int]  # the texts that were too long, and have the score of their best part
    query_truncated: bool


class _Encoder:
    def __init__(self, file: ModelFile, settings: Mapping[str, Any]) -> None:
        self.model = model = Model(file, settings)
        trained = int(model.metadata(WINDOW_KEY) or model.trained_length)
        self._window = min(trained, model.trained_length, _LONGEST_WINDOW)
        self._architecture = model.metadata("general.architecture")
        self._pooling = int(model.metadata(f"{self._architecture}.pooling_type") or 0)
        self._batch = _GPU_BATCH if model.gpus else _CPU_BATCH
        self._contexts: dict[int, list[Any]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.model.close()

    def _refuse(self, problem: str, next_step: str) -> BadInput:
        self.model.close()
        return BadInput(f"{self.model.file.name} {problem}", next_step)

    def _encode(self, sequences: list[list[int]], width: int) -> Vectors:
        means = [each.mean(axis=0) for each in self._outputs(sequences, width)]
        return np.array(means, np.float32).reshape(-1, width)

    def _outputs(self, sequences: list[list[int]], width: int) -> list[Vectors]:
        """For each sequence one row, or with no pooling a row for each token."""
        results: dict[int, Vectors] = {}
        lengths, threads = [len(each) for each in sequences], self.model.threads
        # On a CPU, a batch for each core is faster than all cores on one batch.
        enough = min(len(lengths), sum(lengths) // self._batch) >= threads
        workers = threads if enough and not self.model.gpus else 1
        batches = _pack(lengths, self._batch, workers)
        idle: SimpleQueue[Any] = SimpleQueue()
        for context in self._contexts_for(workers):
            idle.put(context)

        def work(places: list[int]) -> None:
            context = idle.get()
            try:
                api.llama_memory_clear(api.llama_get_memory(context), False)
                runs = [Run(number, 0, sequences[place]) for number, place in enumerate(places)]
                ends = compute(self.model, context, runs, every_output=True)
                for run, end, place in zip(runs, ends, places, strict=True):
                    if self._pooling == api.LLAMA_POOLING_TYPE_NONE:
                        rows = len(run.tokens)
                        output = api.llama_get_embeddings_ith(context, end + 1 - rows)
                    else:
                        rows, output = 1, api.llama_get_embeddings_seq(context, run.sequence)
                    results[place] = np.ctypeslib.as_array(output, (rows, width)).copy()
            finally:
                idle.put(context)

        if workers == 1:
            for batch in batches:
                work(batch)
        else:
            with ThreadPoolExecutor(workers) as pool:
                list(pool.map(work, batches))
        return [results[place] for place in range(len(sequences))]

    def _contexts_for(self, workers: int) -> list[Any]:
        if workers not in self._contexts:
            # llama.cpp aborts unless the size is a multiple of the number of sequences.
            size = math.ceil((self._batch + self._window) / _MOST_SEQUENCES) * _MOST_SEQUENCES
            threads = self.model.threads // workers
            self._contexts[workers] = [
                self.model.new_context(
                    embeddings=True,
                    pooling_type=self._pooling,
                    n_ctx=size,
                    n_batch=size,
                    n_ubatch=size,
                    n_seq_max=_MOST_SEQUENCES,
                    n_threads=threads,
                    n_threads_batch=threads,
                )
                for _ in range(workers)
            ]
        return self._contexts[workers]


class Embedder(_Encoder):
    def __init__(self, file: ModelFile, settings: Mapping[str, Any]) -> None:
        super().__init__(file, settings)
        if self._pooling in (api.LLAMA_POOLING_TYPE_NONE, api.LLAMA_POOLING_TYPE_RANK):
            raise self._refuse("is not an embedding model", "Set `embedding_model` to one.")
        self.width: int = api.llama_model_n_embd_out(self.model.handle)
        # Whatever the model puts around a text, found by seeing where one word lands.
        word, framed = self.model.tokenize("a"), self.model.tokenize("a", framed=True)
        start = framed.index(word[0])
        self._opening, self._closing = framed[:start], framed[start + len(word) :]

    def embed(self, texts: Sequence[str]) -> Embeddings:
        room = self._window - len(self._opening) - len(self._closing)
        parts, owners = _split([self.model.tokenize(text) for text in texts], room)
        sequences = [
            self._opening + part + self._closing or self.model.tokenize(" ") for part in parts
        ]
        weights = np.array([[len(sequence)] for sequence in sequences], np.float32).reshape(-1, 1)
        vectors = np.zeros((len(texts), self.width), np.float32)
        np.add.at(vectors, owners, unit(self._encode(sequences, self.width)) * weights)
        return Embeddings(unit(vectors), _repeated(owners))


class Reranker(_Encoder):
    def __init__(self, file: ModelFile, settings: Mapping[str, Any]) -> None:
        super().__init__(file, settings)
        model = self.model
        self._offset = int(model.metadata(SEGMENT_OFFSET_KEY) or 0)
        # Older conversions of rerankers name no pooling; embedders always do.
        ranks = self._pooling in (api.LLAMA_POOLING_TYPE_NONE, api.LLAMA_POOLING_TYPE_RANK)
        if "bert" not in (self._architecture or "") or not ranks:
            raise self._refuse("is not a BERT-type cross-encoder", "Set `rerank_model` to one.")
        segments = int(model.metadata("tokenizer.ggml.token_type_count") or 1)
        if self._architecture == "bert" and segments > 1 and not self._offset:
            raise self._refuse(
                "was converted without its second segment, so its scores would be wrong",
                "Pull its safetensors repository, which refl converts correctly.",
            )
        self._pooling = api.LLAMA_POOLING_TYPE_RANK
        self._start, self._end = model.tokenize("", framed=True)
        self._between = [self._end] * (1 if self._offset else 2)  # BERT has one, RoBERTa two

    def rerank(self, query: str, texts: Sequence[str]) -> Scores:
        """The model's raw score for each text, in their order."""
        whole = self.model.tokenize(query)
        asked = whole[-(self._window // 2) :]
        opening = [self._start, *asked, *self._between]
        parts, owners = _split(
            [self.model.tokenize(t) for t in texts], self._window - len(opening) - 1
        )
        sequences = [
            opening + [token + self._offset for token in (*part, self._end)] for part in parts
        ]
        best = np.full(len(texts), -np.inf)
        np.maximum.at(best, owners, self._encode(sequences, 1)[:, 0])
        return Scores(best.tolist(), _repeated(owners), len(asked) < len(whole))


def _split(texts: list[list[int]], room: int) -> tuple[list[list[int]], NDArray[np.intp]]:
    """Parts of at most `room` tokens, and for each the text that it is from."""
    parts, owners = [], []
    for owner, tokens in enumerate(texts):
        pieces = math.ceil(len(tokens) / room) or 1
        size = math.ceil(len(tokens) / pieces)  # even parts: a short last one would mean little
        parts += [tokens[number * size : (number + 1) * size] for number in range(pieces)]
        owners += [owner] * pieces
    return parts, np.array(owners, np.intp)


def _pack(lengths: list[int], size: int, workers: int) -> list[list[int]]:
    """Even batches of about `size` tokens, the same number of them for each worker."""
    number = max(math.ceil(sum(lengths) / size), math.ceil(len(lengths) / (_MOST_SEQUENCES // 2)))
    batches: list[list[int]] = [[] for _ in range(math.ceil(number / workers) * workers)]
    lightest = [(0, place) for place in range(len(batches))]
    for sequence in sorted(range(len(lengths)), key=lambda each: -lengths[each]):
        tokens, place = heapq.heappop(lightest)
        batches[place].append(sequence)
        if len(batches[place]) < _MOST_SEQUENCES:
            heapq.heappush(lightest, (tokens + lengths[sequence], place))
    return [batch for batch in batches if batch]


def _repeated(owners: NDArray[np.intp]) -> list[int]:
    return [int(owner) for owner in np.flatnonzero(np.bincount(owners) > 1)]


def unit(vectors: Vectors) -> Vectors:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-12))
