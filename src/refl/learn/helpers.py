"""The models that one run of `learn` has at hand, and what went wrong with them."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import cache, partial
from importlib.resources import files
from typing import TYPE_CHECKING, Any

import yaml

from refl.learn.budget import Budget, Metered, Use, budget_for
from refl.learn.older_replies import in_todays_shape
from refl.models import choice
from refl.models.interface import Backend, Progress, Prompt
from refl.store.change import Evaluator
from refl.store.layout import Layout
from refl.store.settings import reader_key

if TYPE_CHECKING:
    from refl.learn.replies import Replies
    from refl.models.chain import Answer, Objection, Outcome


@cache
def prompt(name: str) -> Prompt:
    data = yaml.safe_load((files("refl.learn") / f"prompts/{name}.yaml").read_bytes())
    examples = [(each["input"], each["answer"]) for each in data["examples"]]
    mend = in_todays_shape if name.startswith("read-window") else None
    return Prompt(data["instructions"], data["schema"], examples, data["max_tokens"], mend)


def by_model(answer: "Answer", prompt_name: str, result: str) -> Evaluator:
    return Evaluator("model", answer.model, result, answer.model_sha256, prompt(prompt_name).sha256)


@dataclass
class Helpers:
    writers: Sequence[Backend] = ()  # word what the detector found
    readers: Sequence[Backend] = ()  # capable of judging a whole window, and set for every session
    window_tokens: int = 0
    on_progress: Progress = lambda *_: None
    agreed: Mapping[str, Sequence[Backend]] = field(default_factory=dict)  # by the setting's key
    budget: Budget | None = None
    replies: "Replies | None" = None
    failures: list[str] = field(default_factory=list)  # a line for each model that failed
    unanswered: int = 0
    failed: bool = False  # some input got no answer because a model failed
    out_of_budget: bool = False  # some input got no answer because today's budget is spent
    _down: set[str] = field(default_factory=set)

    def readers_for(self, format: str) -> Sequence[Backend]:
        """The capable models that may read a session of this `Transcript.format`."""
        return self.readers or self.agreed.get(reader_key(format), ())

    def window_tokens_for(self, format: str) -> int:
        """What every one of those models can take in."""
        return min((each.window for each in self.readers_for(format)), default=self.window_tokens)

    def budget_use(self) -> Use | None:
        """None if no model at hand is charged for."""
        backends = [*self.writers, *(each for chain in self.agreed.values() for each in chain)]
        is_charged = any(each.is_charged for each in backends)
        return self.budget.use() if self.budget and is_charged else None

    def ask(
        self,
        backends: Sequence[Backend],
        step: str,
        prompt_name: str,
        inputs: Sequence[str],
        objection: "Objection" = lambda *_: None,
    ) -> "Outcome":
        """An input that gets no answer leaves its turns to be read again."""
        outcome = self._ask(self._metered(backends), step, prompt(prompt_name), inputs, objection)
        self.unanswered += len(outcome.unheard)
        self.out_of_budget |= bool(outcome.unpaid)
        self.failed |= outcome.unheard != outcome.unpaid
        return outcome

    def follow_up(self, format: str, step: str, prompt_name: str, text: str) -> "Answer | None":
        """A short question on what was read already, which the caller can do without.

        The windows are paid for by now, so the budget counts this call but lets it through,
        and no turn is read again if it fails.
        """
        readers = self.readers_for(format)
        # A reader that costs nothing goes on past the budget, and so would these calls.
        backends = self._metered(readers, may_overdraw=all(each.is_charged for each in readers))
        return self._ask(backends, step, prompt(prompt_name), [text], lambda *_: None).answers[0]

    def aside(self) -> "Helpers":
        """The same models, for a call whose failure is no failure of the run, or of the model."""
        return replace(self, failures=[], _down=set(self._down))

    def _ask(
        self,
        backends: list[Backend],
        step: str,
        asked: Prompt,
        inputs: Sequence[str],
        objection: "Objection",
    ) -> "Outcome":
        """Only the inputs whose answers were not kept by an earlier run are sent."""
        from refl.models import chain

        replies = self.replies
        kept = [replies.find(asked, text) if replies else None for text in inputs]
        places = [n for n, answer in enumerate(kept) if not answer or objection(n, answer.value)]

        def keep(number: int, answer: "Answer") -> None:
            if replies:
                replies.keep(asked, inputs[places[number]], answer)

        outcome = chain.ask(
            [each for each in backends if places and each.name not in self._down],
            asked,
            [inputs[place] for place in places],
            lambda number, value: objection(places[number], value),
            partial(self.on_progress, step),
            keep,
        )
        for place, answer in zip(places, outcome.answers, strict=True):
            kept[place] = answer
        self._down |= outcome.down
        self.failures += [line for line in outcome.failures if line not in self.failures]
        unheard, unpaid = ({places[n] for n in each} for each in (outcome.unheard, outcome.unpaid))
        return replace(outcome, answers=kept, unheard=unheard, unpaid=unpaid)

    def _metered(self, backends: Sequence[Backend], may_overdraw: bool = False) -> list[Backend]:
        return [
            Metered(each, self.budget, may_overdraw) if self.budget and each.is_charged else each
            for each in backends
        ]


@contextmanager
def helpers_for(
    settings: Mapping[str, Any],
    model: str | None,
    on_progress: Progress = lambda *_: None,
    layout: Layout | None = None,
) -> Iterator[Helpers]:
    with choice.for_reflection(settings, model) as backends, ExitStack() as stack:
        # The chain's first model decides how it is used. A small one further down only words.
        capable = [each for each in backends if choice.reads_windows(each, settings)]
        readers = capable if capable[:1] == backends[:1] else []
        agreed = {
            key: [stack.enter_context(closing(each)) for each in choice.chain_of(names, settings)]
            for key, names in choice.agreed_readers(settings, model).items()
        }
        window, budget = settings["context_tokens"], budget_for(settings["daily_tokens"], layout)
        yield Helpers(backends, readers, window, on_progress, agreed, budget)
