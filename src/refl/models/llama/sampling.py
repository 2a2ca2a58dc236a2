"""Greedy decoding that can only produce JSON of one schema."""

import ctypes
import json
from typing import Any

import numpy as np
from llama_cpp.llama_grammar import json_schema_to_gbnf
from numpy.typing import NDArray

from refl.models.llama.model import Model
from refl.models.llama.runtime import api

_CANDIDATE = np.dtype([("id", np.int32), ("logit", np.float32), ("p", np.float32)])


def grammar_for(schema: dict[str, Any]) -> bytes:
    grammar: str = json_schema_to_gbnf(json.dumps(schema), list(schema.get("properties", {})))
    return grammar.encode()


def certain_opening(schema: dict[str, Any]) -> str:
    """How every answer starts. Reading it with the input is far cheaper than generating it."""
    required = [name for name in schema.get("properties", {}) if name in schema.get("required", ())]
    return f"{{{json.dumps(required[0])}:" if required and required[0].isascii() else ""


class Writer:
    """One answer being written."""

    def __init__(self, model: Model, grammar: bytes) -> None:
        self._model = model
        self._grammar = api.llama_sampler_init_grammar(model.vocabulary, grammar, b"root")
        if not self._grammar:
            raise model.failure("cannot follow the schema")
        self._data = b""

    @property
    def text(self) -> str:
        return self._data.decode(errors="replace")

    def close(self) -> None:
        api.llama_sampler_free(self._grammar)

    def begin(self, tokens: list[int]) -> list[int]:
        """Start with as many of these as fit; some tokenizers put a space in front."""
        for taken, token in enumerate(tokens):
            if not self._allows(token):
                return tokens[:taken]
            self._accept(token)
        return tokens

    def _accept(self, token: int) -> None:
        api.llama_sampler_accept(self._grammar, token)
        self._data += self._model.piece(token)

    def _allows(self, token: int) -> bool:
        return self._best(np.array([token]), np.zeros(1, np.float32)) is not None

    def write(self, logits: NDArray[np.float32]) -> int | None:
        """Add the likeliest token that the schema allows. None once the answer is complete."""
        token: int | None = int(logits.argmax())
        # Testing the whole vocabulary is slow, and the favourite nearly always fits.
        if token is not None and not self._allows(token):
            token = self._best(np.arange(len(logits)), logits)
        if token is None or api.llama_vocab_is_eog(self._model.vocabulary, token):
            return None
        self._accept(token)
        is_closed = self._data.rstrip().endswith((b"}", b"]"))
        if is_closed and self._allows(api.llama_vocab_eos(self._model.vocabulary)):
            return None
        return token

    def _best(self, tokens: NDArray[Any], logits: NDArray[np.float32]) -> int | None:
        candidates = np.zeros(len(tokens), _CANDIDATE)
        candidates["id"], candidates["logit"] = tokens, logits
        data = candidates.ctypes.data_as(api.llama_token_data_p)
        array = api.llama_token_data_array(data, len(candidates), -1, False)
        api.llama_sampler_apply(self._grammar, ctypes.byref(array))
        best = candidates[candidates["logit"].argmax()]
        return int(best["id"]) if best["logit"] > -np.inf else None
