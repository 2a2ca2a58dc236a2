"""A loaded GGUF, and the contexts that compute with it."""

import ctypes
import os
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from refl.errors import Failed
from refl.models.devices import choose
from refl.models.library import ModelFile
from refl.models.llama import runtime
from refl.models.llama.runtime import api


class Model:
    def __init__(self, file: ModelFile, settings: Mapping[str, Any]) -> None:
        self.file = file
        self.threads: int = settings["threads"] or runtime.default_threads()
        self.gpus = choose(settings["device"], runtime.backends(), runtime.devices())
        if settings["gpu_layers"] == 0:
            self.gpus = []
        parameters = api.llama_model_default_params()
        parameters.n_gpu_layers = (settings["gpu_layers"] or -1) if self.gpus else 0
        # With no list of devices, llama.cpp picks among the GPUs, and prefers big ones.
        if not self.gpus or settings["device"] != "auto":
            self._devices = (ctypes.c_void_p * (len(self.gpus) + 1))(*(g.handle for g in self.gpus))
            parameters.devices = ctypes.addressof(self._devices)
        runtime.log.clear()
        self.handle = api.llama_model_load_from_file(os.fsencode(file.path), parameters)
        if not self.handle:
            raise self.failure("cannot be loaded")
        offloaded = re.search(r"offloaded (\d+/\d+) layers", "".join(runtime.log))
        names = ", ".join(gpu.name for gpu in self.gpus)
        self.placement = f"{offloaded[1]} layers on {names}" if self.gpus and offloaded else "CPU"
        self.vocabulary = api.llama_model_get_vocab(self.handle)
        self.trained_length: int = api.llama_model_n_ctx_train(self.handle)
        self._contexts: list[Any] = []

    def close(self) -> None:
        while self._contexts:
            api.llama_free(self._contexts.pop())
        if self.handle:
            api.llama_model_free(self.handle)
            self.handle = None

    def failure(self, what: str) -> Failed:
        reason = runtime.last_error()
        short_of_memory = re.search("alloc|out of memory", reason)
        remedy = "Lower `gpu_layers` or `context_tokens`." if short_of_memory else self.file.remedy
        return Failed(f"{self.file.path} {what}: {reason}", remedy)

    def new_context(self, **options: Any) -> Any:
        parameters = api.llama_context_default_params()
        parameters.n_threads = parameters.n_threads_batch = self.threads
        parameters.kv_unified = True  # sequences share one cache, and so a common prefix
        for name, value in options.items():
            setattr(parameters, name, value)
        runtime.log.clear()
        context = api.llama_init_from_model(self.handle, parameters)
        if not context:
            raise self.failure("cannot be run")
        self._contexts.append(context)
        return context

    def metadata(self, key: str) -> str | None:
        buffer = ctypes.create_string_buffer(256)
        found = api.llama_model_meta_val_str(self.handle, key.encode(), buffer, len(buffer)) >= 0
        return buffer.value.decode(errors="replace") if found else None

    def tokenize(self, text: str, *, framed: bool = False, markup: bool = False) -> list[int]:
        """`framed` adds the start and end tokens. Only with `markup` is text a control token."""
        data = text.encode(errors="replace")
        tokens = (ctypes.c_int32 * (2 * len(data) + 8))()
        size = api.llama_tokenize(
            self.vocabulary, data, len(data), tokens, len(tokens), framed, markup
        )
        return list(tokens[:size])

    def piece(self, token: int, *, markup: bool = False) -> bytes:
        buffer = ctypes.create_string_buffer(1024)
        size = api.llama_token_to_piece(self.vocabulary, token, buffer, len(buffer), 0, markup)
        return buffer.raw[:size]


class Run(NamedTuple):
    """Tokens that continue one sequence."""

    sequence: int
    start: int
    tokens: Sequence[int]


def compute(
    model: Model, context: Any, runs: Sequence[Run], *, every_output: bool = False
) -> list[int]:
    """Run them as one batch. Returns where in it each one ends, and so has its output."""
    lengths = [len(run.tokens) for run in runs]
    ends = np.cumsum(lengths) - 1
    tokens = np.concatenate([run.tokens for run in runs]).astype(np.int32)
    positions = np.concatenate([np.arange(len(r.tokens)) + r.start for r in runs]).astype(np.int32)
    sequences = np.repeat([run.sequence for run in runs], lengths).astype(np.int32)
    one_each = np.ones_like(sequences)
    addresses = sequences.ctypes.data + sequences.itemsize * np.arange(len(tokens), dtype=np.uintp)
    outputs = np.full(len(tokens), every_output, np.int8)
    outputs[ends] = 1

    # Filled from arrays: setting ctypes fields token by token costs as much as a small model.
    batch = api.llama_batch(n_tokens=len(tokens))
    arrays: dict[str, Any] = {
        "token": tokens,
        "pos": positions,
        "n_seq_id": one_each,
        "seq_id": addresses,
        "logits": outputs,
    }
    for name, array in arrays.items():
        setattr(batch, name, array.ctypes.data_as(dict(batch._fields_)[name]))
    run_batch = api.llama_decode if api.llama_get_memory(context) else api.llama_encode
    if run_batch(context, batch):
        raise model.failure("failed while computing")
    return [int(end) for end in ends]
