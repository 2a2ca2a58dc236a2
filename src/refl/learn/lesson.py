"""What a session taught, before it is compared with the store."""

from dataclasses import dataclass
from typing import NamedTuple

from refl.store.change import Evaluator, Evidence
from refl.store.entry import Entry
from refl.text import ends_of

RULES = "rules-4"  # goes into receipts: raise it when the rules or the detector's weights change

_LONGEST_CONTEXT = 400  # characters, which leave room for the lesson on a small screen


class Unsure(NamedTuple):
    chance: float  # that it is a lesson, from 0 to 1
    before: str  # the turn before it, which a person needs in order to judge it
    is_suggested: bool = True

    @classmethod
    def after(cls, turn: str, chance: float) -> "Unsure":
        return cls(chance, ends_of(turn, _LONGEST_CONTEXT))


@dataclass(frozen=True)
class Lesson:
    entry: Entry
    evidence: tuple[Evidence, ...]
    evaluator: Evaluator
    spoken: bool = False  # its text is the user's own words, which a model may word better
    provisional: bool = False  # found by the rules where a model should have read
    warnings: tuple[str, ...] = ()  # for the reviewer
    unsure: Unsure | None = None  # then it is staged only if it corrects an entry
    skills: frozenset[str] = frozenset()  # the skills that the agent had loaded for the task


def by_rules(why: str) -> Evaluator:
    return Evaluator("rules", RULES, why)
