"""What a session taught, before it is compared with the store."""

from dataclasses import dataclass

from refl.store.change import Evaluator, Evidence
from refl.store.entry import Entry

RULES = "rules-2"  # goes into receipts: raise it when the rules or the detector's weights change


@dataclass(frozen=True)
class Lesson:
    entry: Entry
    evidence: tuple[Evidence, ...]
    evaluator: Evaluator
    spoken: bool = False  # its text is the user's own words, which a model may word better
    provisional: bool = False  # found by the rules where a model should have read
    doubtful: bool = False  # worth proposing only if it corrects an approved entry
    skills: frozenset[str] = frozenset()  # the skills that the agent had loaded for the task


def by_rules(why: str) -> Evaluator:
    return Evaluator("rules", RULES, why)
