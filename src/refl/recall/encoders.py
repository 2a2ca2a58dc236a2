"""The embedders and the reranker, where they are installed. Recall never downloads one."""

import atexit
import threading
from collections.abc import Callable, Mapping
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, TypeVar

from refl.errors import ReflError, Unavailable
from refl.models import library
from refl.models.catalog import EMBEDDER, RERANKER, TURN_EMBEDDER
from refl.notices import notify
from refl.recall.ranking import Ranking
from refl.recall.vectors import Vectors

if TYPE_CHECKING:
    from refl.models.llama.encoders import Embedder, Reranker
    from refl.models.llama.word_embedder import WordEmbedder
    from refl.recall.word_vectors import WordVectors

Settings = Mapping[str, Any]
T = TypeVar("T")

# kind: (the setting that names it, the preset)
_KINDS = {
    "embedder": ("embedding_model", EMBEDDER),
    "turn embedder": ("embedding_model", TURN_EMBEDDER),  # one that is named serves alone
    "reranker": ("rerank_model", RERANKER),
}
_HARDWARE = ("device", "gpu_layers", "threads")
# Loading takes longer than a search, so a process keeps its models. They serve one call at a time.
_loaded: dict[tuple[object, ...], Any] = {}
_in_use = threading.RLock()


class Encoders:
    """For one operation. A model that fails is reported once, and then left out."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.usable = {kind for kind in _KINDS if _is_installed(settings, kind)}

    def leave_out_presets_unless_latin(self, query: str) -> None:
        """They know English. To them any two Russian or Chinese sentences are much alike."""
        letters = [char for char in query if char.isalpha()]
        if 2 * sum(char < "\u0250" for char in letters) <= len(letters):
            self.usable -= {kind for kind, (key, _) in _KINDS.items() if not self._settings[key]}

    def with_embedder(self, job: Callable[["Embedder"], T]) -> T | None:
        return self._run("embedder", job)

    def with_vectors(self, ranking: Ranking, job: Callable[[Vectors], T]) -> T | None:
        """The vectors of what a ranking has in view."""
        return self.with_embedder(lambda model: job(Vectors(ranking, model)))

    def with_word_vectors(self, ranking: Ranking, job: Callable[["WordVectors"], T]) -> T | None:
        """Those that turns have besides."""
        return self._run("turn embedder", lambda model: job(_word_vectors(ranking, model)))

    def with_reranker(self, job: Callable[["Reranker"], T]) -> T | None:
        return self._run("reranker", job)

    def _run(self, kind: str, job: Callable[[Any], T]) -> T | None:
        if kind not in self.usable:
            return None
        try:
            with _in_use:
                return job(self._model(kind))
        except Unavailable:  # the database, and not the model
            raise
        except ReflError as error:
            self.usable.remove(kind)
            notify(f"Going on without the {kind}: {error}")
            return None

    def _model(self, kind: str) -> Any:
        key, preset = _KINDS[kind]
        file = library.find(self._settings[key] or preset)
        set_up = kind, file.sha256, *(self._settings[name] for name in _HARDWARE)
        if set_up not in _loaded:
            from refl.models.llama.encoders import Embedder, Reranker
            from refl.models.llama.word_embedder import WordEmbedder

            load = {"embedder": Embedder, "turn embedder": WordEmbedder, "reranker": Reranker}[kind]
            _loaded[set_up] = load(file, self._settings)
            atexit.register(_loaded[set_up].model.close)
        return _loaded[set_up]


def _word_vectors(ranking: Ranking, model: "WordEmbedder") -> "WordVectors":
    from refl.recall.word_vectors import WordVectors  # loads numpy

    return WordVectors(ranking, model)


def _is_installed(settings: Settings, kind: str) -> bool:
    """A model that a setting names counts as installed, so that its absence is reported."""
    key, preset = _KINDS[kind]
    if library.all_are_off() or settings[key] == "none":
        return False
    if settings[key]:
        return kind != "turn embedder"
    pulled = library.stem_for(preset).with_suffix(".json")
    return pulled.exists() and find_spec("llama_cpp") is not None
