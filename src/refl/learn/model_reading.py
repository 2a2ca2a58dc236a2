"""A capable model reads a session's windows. Each thing that it claims is checked."""

import json
import re
from typing import Any

from refl.claims.support import doubts_about, refusal_of
from refl.formats.transcripts.model import Turn
from refl.learn.detector import kinds
from refl.learn.detector.speech import Speech
from refl.learn.detector.vocabulary import SWEARING
from refl.learn.helpers import Helpers, by_model, prompt
from refl.learn.lesson import Lesson, Unsure
from refl.learn.session import Session
from refl.learn.signals.expert import Comparison
from refl.learn.signals.outcome import Judge, judged
from refl.learn.windows import Window, windows_of
from refl.models.chain import Answer
from refl.notices import notify
from refl.store.change import Evidence
from refl.text import encodable, one_line

PROMPT = "read-window-2"

_CHANCE_IF_MEDIUM = 0.25  # as measured on real sessions, where none of `low` was a lesson
_LONGEST_LESSON = 2000  # characters
_BYTES_IN_A_TOKEN = 3
_SMALLEST_WINDOW = 500  # tokens
_QUOTATION_MARKS = "'\"‘’“”"  # noqa: RUF001


def read_windows(
    helpers: Helpers,
    session: Session,
    turns: list[Turn],
    speeches: dict[int, Speech],
    fresh: list[bool],
) -> set[int]:
    """Give the session the model's findings. Returns the places that no model read."""
    format = session.about.format
    windows = windows_of(turns, speeches, fresh, _room(helpers.window_tokens_for(format)))
    texts = [window.text for window in windows]
    answers = helpers.ask(helpers.readers_for(format), "Reading windows", PROMPT, texts).answers
    unheard: set[int] = set()
    for window, answer in zip(windows, answers, strict=True):
        if answer is None:
            unheard |= window.lines.keys()
            continue
        if answer.truncated:
            notify(f"{answer.model} read only the end of a window. Raise `context_tokens`.")
        said = {place: speeches[place] for place in window.lines if place in speeches}
        for claim in answer.value["lessons"]:
            if claim["confidence"] != "low":
                session.add(_lesson(claim, said.get(claim["turn"]), window, session, answer))
        session.read_by_model += [speech.turn.id for speech in said.values()]
        _note_opinions(session, answer, {place: turns[place] for place in window.lines})
    return unheard


def _room(tokens: int) -> int:
    """The bytes that are left for a window beside the prompt and the reply."""
    taken = len(json.dumps(prompt(PROMPT).messages_with_schema(""))) // _BYTES_IN_A_TOKEN
    return _BYTES_IN_A_TOKEN * max(tokens - taken - prompt(PROMPT).max_tokens, _SMALLEST_WINDOW)


def _lesson(
    claim: dict[str, Any], speech: Speech | None, window: Window, session: Session, answer: Answer
) -> Lesson | None:
    text = one_line(encodable(claim["text"]))
    quote = _as_typed(claim["quote"], speech) if speech else None
    if not speech or not quote:
        fault: str | None = "quotes words that the user did not say in that turn"
    elif len(text) > _LONGEST_LESSON:
        fault = "is far longer than a sentence"
    else:
        fault = refusal_of(text, one_line(quote), speech.typed, window.words)
    if fault or not speech or not quote:
        notify(f"{answer.model}: “{one_line(text, 60)}” is left out: it {fault}.")
        return None
    warnings = doubts_about(text, one_line(quote), speech.typed, window.words)
    if re.search(SWEARING, text.lower()):
        warnings.append("the wording keeps the swearing")
    unsure = Unsure.after(window.before(claim["turn"]), _CHANCE_IF_MEDIUM)
    return Lesson(
        kinds.entry_for(text, speech.day, claim["type"] == "playbook", claim["type"]),
        (Evidence(session.about.session, speech.turn.id, quote),),
        by_model(answer, PROMPT, "read the conversation"),
        warnings=tuple(warnings),
        unsure=None if claim["confidence"] == "high" else unsure,
    )


def _as_typed(quote: str, speech: Speech) -> str | None:
    """The quote with the turn's own line breaks, capitals and quotation marks, if it was typed."""
    if not re.search(r"\w", quote):
        return None
    spelt = r"\s+".join(map(re.escape, quote.split()))
    pattern = re.compile(re.sub(f"[{_QUOTATION_MARKS}]", f"[{_QUOTATION_MARKS}]", spelt), re.I)
    for match in pattern.finditer(speech.turn.text):
        if one_line(match[0]) in one_line(speech.typed):
            return match[0]
    return None


def _note_opinions(session: Session, answer: Answer, turns: dict[int, Turn]) -> None:
    said, judge = answer.value["outcome"], Judge("model", answer.model, "read the conversation")
    if said != "unknown":
        session.outcome.opinion = judged(None if said == "success" else said, judge)
    for shadow in answer.value["shadows"]:
        if (turn := turns.get(shadow["turn"])) and turn.shadow:
            session.comparisons[turn.id] = Comparison(turn.id, shadow["better"], "model", [], [])
