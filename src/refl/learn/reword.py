"""A model words the lessons that the detector found. Small models word well but judge badly."""

import re
from dataclasses import replace

from refl.claims.support import incomplete, unsupported
from refl.learn.detector.vocabulary import SWEARING
from refl.learn.helpers import Helpers, by_model
from refl.models.interface import Backend
from refl.propose.memories import reworded
from refl.store.change import Change
from refl.text import one_line

PROMPT = "word-lesson-2"

_YOU = re.compile(r"(?i)\b(?:you|your|u|ur)\b")
# "I hate long answers" can become an order. "I don't work Fridays" cannot.
_ABOUT_THEMSELVES = re.compile(r"\bI\b(?!.{0,12}\b(?:hate|prefer|like|want|need|rather|stand)\b)")


def reword(helpers: Helpers, writers: list[Backend], drafts: list[Change]) -> list[Change]:
    """Each draft in a model's words, or as it was where no model gave a faithful wording."""
    inputs = [draft.text or "" for draft in drafts]

    def object_to(place: int, value: dict[str, str]) -> str | None:
        fault = unfaithful(value["lesson"], inputs[place], drafts[place].evidence[0].quote)
        summary = one_line(drafts[place].summary, 40)
        return f"its wording of “{summary}” {fault}" if fault else None

    outcome = helpers.ask(writers, "Wording lessons", PROMPT, inputs, object_to)
    results = []
    for place, (draft, answer) in enumerate(zip(drafts, outcome.answers, strict=True)):
        if answer:
            result = f"worded what {draft.evaluator.name} found: {draft.evaluator.result}"
            evaluator = by_model(answer, PROMPT, result)
            draft = replace(reworded(draft, answer.value["lesson"]), evaluator=evaluator)
        results.append(replace(draft, provisional=True) if place in outcome.unheard else draft)
    return results


def unfaithful(wording: str, lesson: str, quote: str) -> str | None:
    """How a model's wording departs from the user's own, if it does."""
    loses_the_user = _ABOUT_THEMSELVES.search(lesson) and not re.search(r"\bI\b|user", wording)
    if loses_the_user or len(_YOU.findall(wording)) > len(_YOU.findall(lesson)):
        return "mistakes the user for the assistant"
    if re.search(SWEARING, wording.lower()) and not re.search(SWEARING, lesson.lower()):
        return "keeps the swearing"
    return unsupported(wording, lesson, quote) or incomplete(wording, lesson)
