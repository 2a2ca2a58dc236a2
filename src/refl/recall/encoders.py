"""The embedder and the reranker, where they are installed. Recall never downloads one."""

import atexit
import threading
from collections.abc import Callable, Mapping
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, TypeVar

from refl.errors import ReflError
from refl.models import library
from refl.models.catalog import EMBEDDER, RERANKER
from refl.notices import notify

if TYPE_CHECKING:
    from refl.models.llama.encoders import Embedder, Reranker

Settings = Mapping[str, Any]
T = TypeVar("T")

_PRESETS = {"embedding_model": EMBEDDER, "rerank_model": RERANKER}
# Loading takes longer than a search, so a process keeps its models. They serve one call at a time.
_loaded: dict[tuple[object, ...], Any] = {}
_in_use = threading.RLock()


class Encoders:
    """For one operation. A model that fails is reported once, and then left out."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        off = library.all_are_off()
        self._wanted = {key for key in _PRESETS if not off and _is_installed(settings, key)}

    @property
    def has_embedder(self) -> bool:
        return "embedding_model" in self._wanted

    def leave_out_presets_unless_latin(self, query: str) -> None:
        """They know English. To them any two Russian or Chinese sentences are much alike."""
        letters = [char for char in query if char.isalpha()]
        if 2 * sum(char < "\u0250" for char in letters) <= len(letters):
            self._wanted = {key for key in self._wanted if self._settings[key]}

    def with_embedder(self, job: Callable[["Embedder"], T]) -> T | None:
        return self._run("embedding_model", "embedder", job)

    def with_reranker(self, job: Callable[["Reranker"], T]) -> T | None:
        return self._run("rerank_model", "reranker", job)

    def _run(self, key: str, kind: str, job: Callable[[Any], T]) -> T | None:
        if key not in self._wanted:
            return None
        try:
            with _in_use:
                return job(self._model(key, kind))
        except ReflError as error:
            self._wanted.remove(key)
            notify(f"Going on without the {kind}: {error}")
            return None

    def _model(self, key: str, kind: str) -> Any:
        from refl.models import choice
        from refl.models.extra import require_local

        file = library.find(self._settings[key] or _PRESETS[key])
        set_up = (
            kind,
            file.sha256,
            *(self._settings[k] for k in ("device", "gpu_layers", "threads")),
        )
        if set_up not in _loaded:
            require_local("llama_cpp")
            load = choice.embedder if kind == "embedder" else choice.reranker
            _loaded[set_up] = model = load(self._settings)
            atexit.register(model.model.close)
        return _loaded[set_up]


def _is_installed(settings: Settings, key: str) -> bool:
    """A model that a setting names counts as installed, so that its absence is reported."""
    if settings[key]:
        return bool(settings[key] != "none")
    pulled = library.stem_for(_PRESETS[key]).with_suffix(".json").exists()
    return pulled and find_spec("llama_cpp") is not None
