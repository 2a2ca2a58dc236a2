"""The models that one run of `learn` has at hand, and what went wrong with them."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from functools import cache, partial
from importlib.resources import files
from typing import TYPE_CHECKING, Any

import yaml

from refl.learn.detector.classifier import Embed
from refl.learn.detector.embedding import Embedding
from refl.models import choice
from refl.models.interface import Backend, Progress, Prompt
from refl.store.change import Evaluator
from refl.store.settings import reader_key

if TYPE_CHECKING:
    from refl.models.chain import Answer, Objection, Outcome


@cache
def prompt(name: str) -> Prompt:
    data = yaml.safe_load((files("refl.learn") / f"prompts/{name}.yaml").read_bytes())
    examples = [(each["input"], each["answer"]) for each in data["examples"]]
    return Prompt(data["instructions"], data["schema"], examples, data["max_tokens"])


def by_model(answer: "Answer", prompt_name: str, result: str) -> Evaluator:
    return Evaluator("model", answer.model, result, answer.model_sha256, prompt(prompt_name).sha256)


@dataclass
class Helpers:
    writers: Sequence[Backend] = ()  # word what the detector found
    readers: Sequence[Backend] = ()  # capable of judging a whole window, and set for every session
    embed: Embed | None = None
    window_tokens: int = 0
    on_progress: Progress = lambda *_: None
    agreed: Mapping[str, Sequence[Backend]] = field(default_factory=dict)  # by the setting's key
    failures: list[str] = field(default_factory=list)  # a line for each model that failed
    unanswered: int = 0
    out_of_budget: bool = False  # some input got no answer because today's budget is spent
    _down: set[str] = field(default_factory=set)

    def readers_for(self, format: str) -> Sequence[Backend]:
        """The capable models that may read a session of this `Transcript.format`."""
        return self.readers or self.agreed.get(reader_key(format), ())

    def window_tokens_for(self, format: str) -> int:
        """What every one of those models can take in."""
        windows = (getattr(each, "window", self.window_tokens) for each in self.readers_for(format))
        return min(windows, default=self.window_tokens)

    def ask(
        self,
        backends: Sequence[Backend],
        step: str,
        prompt_name: str,
        inputs: Sequence[str],
        objection: "Objection" = lambda *_: None,
    ) -> "Outcome":
        from refl.models import chain

        working = [backend for backend in backends if backend.name not in self._down]
        progress = partial(self.on_progress, step)
        outcome = chain.ask(working, prompt(prompt_name), inputs, objection, progress)
        self._down |= outcome.down
        self.failures += [line for line in outcome.failures if line not in self.failures]
        self.unanswered += len(outcome.unheard)
        return outcome


@contextmanager
def helpers_for(
    settings: Mapping[str, Any], model: str | None, on_progress: Progress = lambda *_: None
) -> Iterator[Helpers]:
    with choice.for_reflection(settings, model) as backends, ExitStack() as stack:
        # The chain's first model decides how it is used. A small one further down only words.
        capable = [each for each in backends if choice.reads_windows(each, settings)]
        readers = capable if capable[:1] == backends[:1] else []
        embed = None if choice.is_off(model) else Embedding(settings, stack)
        agreed = {
            key: [stack.enter_context(closing(each)) for each in choice.chain_of(names, settings)]
            for key, names in choice.agreed_readers(settings, model).items()
        }
        yield Helpers(backends, readers, embed, settings["context_tokens"], on_progress, agreed)
