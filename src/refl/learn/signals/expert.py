"""An agent's answer beside an expert's, and beside that of its shadow."""

import re
from dataclasses import dataclass

from refl.claims.occurrence import absent_from
from refl.claims.relation import relate
from refl.claims.support import misquoted
from refl.claims.terms import claim_of
from refl.formats.transcripts.model import Turn
from refl.learn.detector.speech import sentences
from refl.learn.lesson import Lesson, by_rules
from refl.store import playbook
from refl.store.change import Evidence
from refl.store.entry import Entry
from refl.text import one_line

_MOST_POINTS = 3
_COURTESY = re.compile(
    r"(?i)\b(?:thanks?|sorry|apolog\w+|happy to|glad to|hope (?:this|that)|let me know|feel free"
    r"|anything else|great question|have a (?:\w+ )?day|regards)\b|^(?:hi|hello|dear)\b"
)


@dataclass(frozen=True)
class Comparison:
    turn: str
    better: str  # real, shadow, same or undecided
    judge: str | None  # what decided it
    shadow_adds: list[str]
    shadow_lacks: list[str]


def lesson(session: str | None, question: str, answer: Turn) -> Lesson | None:
    expert = answer.expert or ""
    points = differences(expert, answer.text)
    if not points or any(misquoted(point, expert) for point in points):
        return None
    mistakes = [each for each in differences(answer.text, expert) if _is_firm(each, expert)]
    text = playbook.compose(
        when=f"asked something like “{one_line(question, 160)}”" if question else "",
        do=f"answer as the expert did: “{' '.join(points)}”",
        avoid=f"answering “{mistakes[0]}”" if mistakes else "",
    )
    evidence = tuple(Evidence(session, answer.id, point) for point in points)
    entry = Entry(text, "playbook", importance=4)
    return Lesson(entry, evidence, by_rules("an expert answered otherwise"))


def compare(answer: Turn, correction: str) -> Comparison:
    """Judged by the expert's answer, or else by the correction that the user made next."""
    real, shadow = answer.text, answer.shadow or ""
    adds, lacks = differences(shadow, real), differences(real, shadow)
    if not adds and not lacks:
        return Comparison(answer.id, "same", "rules", [], [])
    for judge, standard in (("expert", answer.expert), ("user", correction)):
        if standard and (lead := _agreement(shadow, standard) - _agreement(real, standard)):
            return Comparison(answer.id, "shadow" if lead > 0 else "real", judge, adds, lacks)
    return Comparison(answer.id, "undecided", None, adds, lacks)


def differences(text: str, other: str) -> list[str]:
    """The sentences of `text` that say something which `other` does not, in any words."""
    found = []
    for sentence in (each.text for each in sentences(text[:5000])):
        terms, new = claim_of(sentence).terms, absent_from(other[:5000], sentence)
        mostly_new = len(new) >= 3 and len(new) >= 0.6 * len(terms)
        if _is_firm(sentence, other) or (mostly_new and not _COURTESY.search(sentence)):
            found.append(sentence)
    return found[:_MOST_POINTS]


def _is_firm(sentence: str, other: str) -> bool:
    """It has a value that the other text lacks, or contradicts that text."""
    if any(term.exact for term in absent_from(other[:5000], sentence)):
        return True
    return any(relate(each.text, sentence) == "contradicts" for each in sentences(other[:5000]))


def _agreement(answer: str, standard: str) -> int:
    said, wanted = claim_of(answer[:5000]), claim_of(standard[:5000])
    return len(said.affirmed() & wanted.affirmed()) - len(said.affirmed() & wanted.denied())
