"""From a model's name to the thing that runs it."""

import re
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from typing import TYPE_CHECKING, Any

from refl.errors import BadInput
from refl.hosts import registry
from refl.models import library
from refl.models.catalog import EMBEDDER, PRESETS, RERANKER, source_of
from refl.models.command import Command
from refl.models.interface import Backend
from refl.models.local import Local
from refl.notices import notify
from refl.store.settings import READERS

if TYPE_CHECKING:
    from refl.models.llama.encoders import Embedder, Reranker

Settings = Mapping[str, Any]

_OFF = ("none", "rules")
_CAPABLE_BILLIONS = 7  # of parameters
_SIZE = re.compile(r"(?<![a-z\d.])(?:\dx)?(\d+(?:\.\d+)?)([bm])(?![a-z])")  # 135m, 1.7b, 8x7b


def for_reflection(
    settings: Settings, given: str | None = None
) -> AbstractContextManager[list[Backend]]:
    """The backends that `learn` tries, in order. Empty for the built-in rules alone."""
    if library.all_are_off():
        if given and given not in _OFF:
            notify("REFL_MODEL=none turns every model off, so the built-in rules are used.")
        return opened(None, settings)
    named = given or library.named_by_variable()
    return opened(named or settings["reflection_model"] or settings["model"], settings)


@contextmanager
def opened(names: str | None, settings: Settings) -> Iterator[list[Backend]]:
    """`chain_of`, closed afterwards."""
    with ExitStack() as stack:
        yield [stack.enter_context(closing(each)) for each in chain_of(names or "", settings)]


def agreed_readers(settings: Settings, given: str | None = None) -> dict[str, str]:
    """The models that the person agreed to, by their settings' keys."""
    if not leaves_choice_to_hosts(settings, given):
        return {}
    return {key: settings[key] for key in READERS.values() if settings[key] not in (None, *_OFF)}


def leaves_choice_to_hosts(settings: Settings, given: str | None = None) -> bool:
    """False if a model is named for this run, or the settings already say who reads."""
    if given or library.named_by_variable() or settings["model_reads"] == "lessons":
        return False
    if not (names := settings["reflection_model"] or settings["model"]):
        return True
    backends = chain_of(names, settings)
    return bool(backends) and not reads_windows(backends[0], settings)


def is_off(given: str | None = None) -> bool:
    """Whether a run is to use no model of any kind."""
    return library.all_are_off() or given in _OFF


def reads_windows(backend: Backend, settings: Settings) -> bool:
    """Whether a model can judge what is lasting. Where in doubt, it is taken to be small."""
    if settings["model_reads"] != "auto":
        return bool(settings["model_reads"] == "windows")
    return seems_capable(backend.name)


def seems_capable(name: str) -> bool:
    name = source_of(name).lower()
    if size := _SIZE.search(name.rpartition("/")[2]):
        return size[2] == "b" and float(size[1]) >= _CAPABLE_BILLIONS
    return name.startswith("https://") or name.removeprefix("command:") in clients()


def clients() -> list[str]:
    """The agents' own commands that can serve as models."""
    return [host.program for host in registry.every() if host.program]


def chain_of(names: str, settings: Settings) -> list[Backend]:
    """`A || B` tries B where A fails."""
    backends = []
    for name in filter(None, map(str.strip, names.split("||"))):
        if name in _OFF:
            break
        backends.append(_backend(name, settings))
    return backends


def embedder(settings: Settings, name: str | None = None) -> "Embedder":
    from refl.models.llama.encoders import Embedder

    return Embedder(library.find(name or settings["embedding_model"] or EMBEDDER), settings)


def reranker(settings: Settings, name: str | None = None) -> "Reranker":
    from refl.models.llama.encoders import Reranker

    return Reranker(library.find(name or settings["rerank_model"] or RERANKER), settings)


def _backend(name: str, settings: Settings) -> Backend:
    if name.startswith(("http://", "https://")):
        from refl.models.endpoint import Endpoint

        return Endpoint(name, settings)
    if name in clients():
        return registry.get(name).model(settings)
    if name.startswith("command:"):
        return Command(name.removeprefix("command:"), settings)
    if name in PRESETS or library.is_own_file(name) or re.fullmatch(r"[\w.-]+/[\w.-]+(:.+)?", name):
        return Local(name, settings)
    raise BadInput(
        f"There is no model called {name!r}",
        f"Give {', '.join([*PRESETS, *clients()])}, a .gguf file, URL#MODEL or command:PROGRAM.",
    )
