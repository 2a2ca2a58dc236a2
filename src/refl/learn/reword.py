"""A model words the lessons that the rules found. Small models word well but judge badly."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from importlib.resources import files

import yaml

from refl.learn.faithfulness import unfaithful
from refl.models import chain
from refl.models.interface import Backend, Prompt
from refl.review.memories import reworded
from refl.store.change import Change, Evaluator
from refl.text import one_line


@cache
def prompt() -> Prompt:
    data = yaml.safe_load((files("refl.learn") / "prompts/word-lesson-1.yaml").read_bytes())
    examples = [(each["input"], each["answer"]) for each in data["examples"]]
    return Prompt(data["instructions"], data["schema"], examples, data["max_tokens"])


def reword(
    backends: Sequence[Backend], drafts: list[Change], on_progress: Callable[[int, int], None]
) -> tuple[list[Change], chain.Outcome]:
    """Each draft in a model's words, or as it was where no model gave a faithful wording."""
    # A lesson drawn from several requests is in none of their quotes, so its own text is given.
    inputs = [d.evidence[0].quote if len(d.evidence) == 1 else d.text or "" for d in drafts]

    def object_to(place: int, value: dict[str, str]) -> str | None:
        fault = unfaithful(value["lesson"], drafts[place].text or "", inputs[place])
        return fault and f"its wording of “{one_line(drafts[place].summary, 40)}” {fault}"

    outcome = chain.ask(backends, prompt(), inputs, object_to, on_progress)
    return list(map(_with_answer, drafts, outcome.answers)), outcome


def _with_answer(draft: Change, answer: chain.Answer | None) -> Change:
    if answer is None:
        return draft
    result = f"worded what {draft.evaluator.name} found: {draft.evaluator.result}"
    evaluator = Evaluator("model", answer.model, result, answer.model_sha256, prompt().sha256)
    worded = reworded(draft, answer.value["lesson"])
    notes = ("the model read only the end of the quote",) if answer.truncated else ()
    return replace(worded, evaluator=evaluator, warnings=worded.warnings + notes)
