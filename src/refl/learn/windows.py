"""A capable model reads whole windows of a session. Each thing that it claims is checked."""

import json
import re
from collections.abc import Iterator
from typing import Any

from refl.claims.support import misquoted, unsupported
from refl.formats.transcripts.model import Call, Result, Turn
from refl.learn.detector import kinds
from refl.learn.detector.speech import without_injections
from refl.learn.detector.vocabulary import SWEARING
from refl.learn.helpers import Helpers, by_model, prompt
from refl.learn.lesson import Lesson
from refl.learn.session import Session
from refl.learn.signals.expert import Comparison
from refl.learn.signals.outcome import Judge, judged
from refl.learn.signals.statements import Speech
from refl.models.chain import Answer
from refl.notices import notify
from refl.store import playbook
from refl.store.change import Evidence
from refl.text import one_line

PROMPT = "read-window-1"

_PROMPT_TOKENS = 900
_LONGEST_ANSWER = 500
_CONTEXT_LINES = 4  # of the agent's, before each user turn


def read_windows(
    helpers: Helpers,
    session: Session,
    turns: list[Turn],
    speeches: dict[int, Speech],
    fresh: list[bool],
) -> set[int]:
    """Give the session the model's findings. Returns the places that no model read."""
    room = 3 * max(helpers.window_tokens - _PROMPT_TOKENS - prompt(PROMPT).max_tokens, 500)
    windows = list(_windows(_lines(turns, speeches, fresh), room))
    windows = [each for each in windows if any(n in speeches or turns[n].shadow for n in each)]
    texts = ["\n".join(window.values()) for window in windows]
    answers = helpers.ask(helpers.readers, "Reading windows", PROMPT, texts).answers
    unheard: set[int] = set()
    for window, answer in zip(windows, answers, strict=True):
        if answer is None:
            unheard |= window.keys()
            continue
        if answer.truncated:
            notify(f"{answer.model} read only the end of a window. Raise `context_tokens`.")
        for claim in answer.value["lessons"]:
            speech = speeches.get(claim["turn"]) if claim["turn"] in window else None
            session.add(_lesson(claim, speech, session.about.session, answer))
        _note_opinions(session, answer, {n: turns[n] for n in window})
    return unheard


def _lines(turns: list[Turn], speeches: dict[int, Speech], fresh: list[bool]) -> dict[int, str]:
    """What tools returned is left out, so a web page cannot speak to the model."""
    lines: dict[int, str] = {}
    recent: list[tuple[int, dict[str, object]]] = []

    def flush() -> None:
        lines.update({n: json.dumps({"turn": n} | said, ensure_ascii=False) for n, said in recent})
        recent.clear()

    for place, turn in enumerate(turns):
        if place in speeches and not fresh[place]:
            recent.clear()
        elif said := _line(turn, speeches.get(place)):
            recent[:] = [*recent[-_CONTEXT_LINES:], (place, said)]
            if fresh[place] and (place in speeches or turn.shadow):
                flush()
    if lines:
        flush()
    return lines


def _line(turn: Turn, speech: Speech | None) -> dict[str, object] | None:
    if speech:
        return {"user": speech.typed[:3000]}
    if turn.role == "assistant":
        answers = {"agent": without_injections(turn.text), "shadow": turn.shadow}
        return {key: one_line(text, _LONGEST_ANSWER) for key, text in answers.items() if text}
    if isinstance(turn.tool, Call) and turn.tool.command:
        return {"ran": one_line(turn.tool.command, 200)}
    return {"failed": True} if isinstance(turn.tool, Result) and turn.tool.failed else None


def _windows(lines: dict[int, str], room: int) -> Iterator[dict[int, str]]:
    window: dict[int, str] = {}
    used = 0
    for place, line in lines.items():
        size = len(line.encode()) + 1
        if window and used + size > room:
            yield window
            window, used = {}, 0
        window[place], used = line, used + size
    yield window


def _lesson(
    claim: dict[str, Any], speech: Speech | None, session: str | None, answer: Answer
) -> Lesson | None:
    parts = {name: claim[name] for name in ("when", "do", "avoid", "why")}
    text = playbook.compose(**parts) if parts["do"] or parts["avoid"] else claim["text"].strip()
    quote = speech and _as_typed(claim["quote"], speech)
    if not speech or not quote:
        fault: str | None = "quotes words that the user did not say in that turn"
    elif re.search(SWEARING, text.lower()):
        fault = "keeps the swearing"
    else:
        fault = unsupported(text, one_line(quote), speech.typed)
    if fault or not speech or not quote:
        notify(f"{answer.model}: “{one_line(text, 60)}” is left out: it {fault}.")
        return None
    entry = kinds.entry_for(text, speech.day, claim["type"] == "playbook", claim["type"])
    evidence = Evidence(session, speech.turn.id, quote)
    return Lesson(entry, (evidence,), by_model(answer, PROMPT, "read the conversation"))


def _as_typed(quote: str, speech: Speech) -> str | None:
    """The quote with the turn's own line breaks, if the user typed it."""
    if misquoted(one_line(quote), one_line(speech.typed)):
        return None
    match = re.search(r"\s+".join(map(re.escape, quote.split())), speech.turn.text)
    return match[0] if match else None


def _note_opinions(session: Session, answer: Answer, turns: dict[int, Turn]) -> None:
    said, judge = answer.value["outcome"], Judge("model", answer.model, "read the conversation")
    if said != "unknown":
        session.outcome.opinion = judged(None if said == "success" else said, judge)
    for shadow in answer.value["shadows"]:
        if (turn := turns.get(shadow["turn"])) and turn.shadow:
            session.comparisons[turn.id] = Comparison(turn.id, shadow["better"], "model", [], [])
