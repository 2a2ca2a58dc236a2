"""What llama.cpp reports, and a known-answer check on each model."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from refl.errors import Failed, ReflError
from refl.models import chain, choice, library, rocm
from refl.models.catalog import EMBEDDER, PRESETS, RERANKER, TURN_EMBEDDER
from refl.models.choice import Settings
from refl.models.devices import Device, choose
from refl.models.interface import Prompt, Unanswered
from refl.models.local import Local

_QUESTION = "What is the capital of France?"
_RIGHT, _WRONG = "Paris is the capital of France.", "Knead the dough for ten minutes."
_CAPITALS = Prompt(
    "Name the capital city.",
    {
        "type": "object",
        "properties": {"city": {"type": "string"}},
        "required": ["city"],
        "additionalProperties": False,
    },
    [
        ("What is the capital of Japan?", {"city": "Tokyo"}),
        ("What is the capital of Italy?", {"city": "Rome"}),
    ],
    max_tokens=24,
)


@dataclass(frozen=True)
class Check:
    name: str
    status: Literal["ok", "problem", "not-checked"]
    message: str

    def to_json(self) -> dict[str, Any]:
        return vars(self)


def attempt(name: str, check: Callable[[], str]) -> Check:
    try:
        return Check(name, "ok", check())
    except ReflError as error:
        return Check(name, "problem", str(error))


def check_all(settings: Settings) -> Iterator[Check]:
    yield from _runtime(settings)
    if library.all_are_off():
        yield Check("models", "not-checked", "REFL_MODEL=none turns every model off.")
        return
    names = [library.named_by_variable(), settings["reflection_model"], settings["model"]]
    chosen = [name.strip() for each in names if each for name in each.split("||")]
    pulled = {model.source for model in library.installed()}
    chosen += [name for name, preset in PRESETS.items() if preset.source in pulled]
    texts = [name for name in dict.fromkeys(chosen) if name and not choice.is_off(name)]
    for name in texts:
        yield attempt("text model", partial(gives_known_answer, name, settings))
    if not texts and not choice.agreed_readers(settings):
        advice = "None is set; `learn` uses the built-in rules. `refl models choose` offers one."
        yield Check("text model", "not-checked", advice)
    for kind, name, default, check in (
        ("embedder", settings["embedding_model"], EMBEDDER, embeds_known_answer),
        ("reranker", settings["rerank_model"], RERANKER, reranks_known_answer),
    ):
        if name or default in pulled:
            yield attempt(kind, partial(check, name or default, settings))
        else:
            yield Check(kind, "not-checked", "None is here; `refl models pull` gets one.")
    if TURN_EMBEDDER in pulled:
        yield attempt("turn embedder", partial(embeds_known_answer, TURN_EMBEDDER, settings))
    elif EMBEDDER in pulled and not settings["embedding_model"]:
        advice = f"`refl models pull {TURN_EMBEDDER}` makes a search of episodes find more."
        yield Check("turn embedder", "not-checked", advice)


def check_hardware(
    wanted: str, backends: Sequence[str], devices: Sequence[Device], amd_cards: Sequence[str]
) -> Iterator[Check]:
    for device in devices:
        memory = f"{device.memory / 2**30:.0f} GiB"
        yield Check("device", "ok", f"{device.name}: {device.description}, {memory}")
    lacks_gpu = not any(device.is_gpu for device in devices)
    if lacks_gpu and "hip" in backends and not amd_cards:
        yield Check("AMD card", "not-checked", "This build has HIP, but the machine has no card.")
    if lacks_gpu and amd_cards and wanted != "cpu":
        advice = (
            "HIP cannot open it. Join the groups `render` and `video`, then log in again."
            if "hip" in backends
            else "this build is CPU-only. Run `make install-hip`, or `refl config device cpu`."
        )
        yield Check("AMD card", "problem", f"An AMD card is present ({amd_cards[0]}), but {advice}")

    def placement() -> str:
        return ", ".join(gpu.name for gpu in choose(wanted, backends, devices)) or "CPU"

    yield attempt("models run on", placement)


def _runtime(settings: Settings) -> Iterator[Check]:
    cards = rocm.amd_cards()
    try:
        from refl.models.llama import runtime
    except Failed as error:
        needed = settings["device"] not in ("auto", "cpu")
        card = " An AMD card is present." if cards else ""
        yield Check("llama.cpp", "problem" if needed else "not-checked", f"{error}{card}")
        return
    backends = runtime.backends()
    yield Check(
        "llama.cpp", "ok", f"llama-cpp-python {runtime.VERSION}; backends: {', '.join(backends)}"
    )
    yield from check_hardware(settings["device"], backends, runtime.devices(), cards)


def gives_known_answer(name: str, settings: Settings) -> str:
    backend = choice.chain_of(name, settings)[0]
    with closing(backend):
        if isinstance(backend, Local):
            library.find(name, rehash=True)
        try:
            (answer,) = chain.ask_twice(backend, _CAPITALS, [_QUESTION])
            if isinstance(answer, Unanswered):
                raise answer
        except Failed as error:
            raise Failed(f"{backend.name}: {error.problem}", error.next_step) from None
        is_right = isinstance(answer, chain.Answer) and "paris" in answer.value["city"].lower()
        if isinstance(backend, Local) and backend.generator:
            return _judge(f"{backend.name} ({backend.generator.model.placement})", is_right)
        return _judge(backend.name, is_right)


def embeds_known_answer(name: str, settings: Settings) -> str:
    library.find(name, rehash=True)
    with choice.embedder(settings, name) as model:
        question, right, wrong = model.embed([_QUESTION, _RIGHT, _WRONG]).vectors
        where = f"{model.model.file.name} ({model.model.placement})"
        return _judge(where, bool(question @ right > question @ wrong + 0.1))


def reranks_known_answer(name: str, settings: Settings) -> str:
    library.find(name, rehash=True)
    with choice.reranker(settings, name) as model:
        right, wrong = model.rerank(_QUESTION, [_RIGHT, _WRONG]).scores
        return _judge(f"{model.model.file.name} ({model.model.placement})", right > wrong + 2)


def _judge(where: str, right: bool) -> str:
    if not right:
        raise Failed(
            f"{where} gave a wrong answer", "Try `refl config device cpu`, or another model."
        )
    return f"{where} gave the known answer"
