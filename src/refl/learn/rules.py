"""The built-in extractor: lasting corrections and preferences, found without a model."""

from collections import defaultdict
from dataclasses import dataclass, replace

from refl.formats.transcripts.model import Transcript
from refl.learn import cues, passages, repetition, wording
from refl.learn.speech import sentences
from refl.store.change import Evidence

NAME = "rules-1"  # goes into receipts: raise it when the rules change

_ABOUT_THE_USER = {"preference", "about the user"}


@dataclass(frozen=True)
class Lesson:
    text: str
    type: str  # preference or correction
    reasons: tuple[str, ...]
    evidence: tuple[Evidence, ...]


def extract(transcript: Transcript) -> list[Lesson]:
    lessons: list[Lesson] = []
    habits: dict[str, dict[str, Evidence]] = defaultdict(dict)
    for turn in transcript.turns:
        if turn.role != "user":
            continue
        said = sentences(turn.text)
        for quote, text, reasons in passages.lasting(turn.text, said):
            kind = "preference" if _ABOUT_THE_USER & set(reasons) else "correction"
            evidence = Evidence(transcript.session, turn.id, quote)
            lessons.append(Lesson(text, kind, reasons, (evidence,)))
        for sentence in said:
            if (habit := repetition.habit(sentence.text)) and not cues.reasons(sentence.text):
                habits[habit][turn.id] = Evidence(transcript.session, turn.id, sentence.text)
    repeated = [
        Lesson(text, "preference", (f"asked for {len(asked)} times",), tuple(asked.values()))
        for text, asked in habits.items()
        if len(asked) > 1
    ]
    if not lessons:
        return repeated
    speller = wording.Speller(turn.text for turn in transcript.turns if turn.role == "assistant")
    return repeated + [replace(each, text=speller.mend(each.text)) for each in lessons]
