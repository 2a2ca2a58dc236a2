"""The embedder that the detector was trained with, if this machine has it."""

from collections.abc import Mapping
from contextlib import ExitStack
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from refl.errors import ReflError
from refl.models import choice, library
from refl.models.catalog import EMBEDDER
from refl.notices import notify

if TYPE_CHECKING:
    from refl.models.llama.encoders import Embedder


class Embedding:
    """Loads at its first use, and never downloads."""

    def __init__(self, settings: Mapping[str, Any], stack: ExitStack) -> None:
        self._settings, self._stack = settings, stack
        self._embedder: Embedder | None = None
        self.usable = _is_installed()

    def __call__(self, texts: list[str]) -> Any:
        try:
            if self.usable and self._embedder is None:
                self._embedder = self._stack.enter_context(
                    choice.embedder(self._settings, EMBEDDER)
                )
            return self._embedder.embed(texts).vectors if self.usable and self._embedder else None
        except ReflError as error:
            notify(f"The embedder failed, so lessons are found by their words alone: {error}")
            self.usable = False
            return None


def _is_installed() -> bool:
    try:
        return bool(find_spec("llama_cpp") and library.find(EMBEDDER))
    except ReflError:
        return False
