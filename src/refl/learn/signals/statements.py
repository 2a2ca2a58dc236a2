"""The lessons in what one session's user said."""

import re
from collections import deque
from dataclasses import replace
from heapq import nlargest

from refl.claims.language import is_english
from refl.claims.naming import namings
from refl.claims.terms import claim_of
from refl.learn.detector import classifier, cues, kinds, passages, wording
from refl.learn.detector.passages import Passage
from refl.learn.detector.speech import Speech, without_injections
from refl.learn.lesson import Lesson, Unsure, by_rules
from refl.store.change import Evidence, joined

_MAY_CORRECT = -2.0  # the lowest score at which a sentence may still correct an entry
_REPORTS_A_CHANGE = re.compile(r"\b(?:moved|switched|migrated|changed|renamed|upgraded)\b.* to\b")
_SUGGESTIONS_IN_A_TURN = 2
_MOST_UNSURE = 1000


class Statements:
    def __init__(self, session: str | None) -> None:
        self.foreign_turns = 0  # which the detector cannot read
        self.last_said = ""  # by the user or the agent
        self._session = session
        self._sure: dict[str, Lesson] = {}
        self._unsure: dict[str, Lesson] = {}
        self._answers: deque[str] = deque(maxlen=200)

    def answered(self, text: str) -> None:
        self._answers.append(text[:4000])
        self.last_said = text or self.last_said

    def find(
        self, speech: Speech, corrects: bool, provisional: bool, skills: frozenset[str]
    ) -> None:
        if not is_english(speech.typed):
            self.foreign_turns += 1
            return
        scores = classifier.score(speech, opens_session=not self.last_said)
        found = passages.lasting(speech.turn.text, speech.said, scores)
        unsure = (each for each in found if not each.is_sure)
        suggested = nlargest(_SUGGESTIONS_IN_A_TURN, unsure, key=lambda each: each.score)
        for passage in found + _with_a_value(speech, scores, found):
            chance = classifier.probability(passage.score)
            doubt = None
            if not passage.is_sure:
                doubt = Unsure.after(without_injections(self.last_said), chance)
                doubt = doubt._replace(is_suggested=passage in suggested)
            quote = speech.turn.text[passage.start : passage.end]
            lesson = Lesson(
                entry=kinds.entry_for(passage.lesson, speech.day, corrects),
                evidence=(Evidence(self._session, speech.turn.id, quote),),
                evaluator=by_rules(", ".join(passage.reasons) or "reads as lasting"),
                spoken=True,
                provisional=provisional,
                unsure=doubt,
                skills=skills,
            )
            self._keep(lesson)

    def lessons(self) -> list[Lesson]:
        found = [*self._sure.values(), *self._unsure.values()]
        speller = wording.Speller(self._answers)
        return [
            replace(each, entry=replace(each.entry, text=speller.mend(each.entry.text)))
            for each in found
        ]

    def _keep(self, lesson: Lesson) -> None:
        text = lesson.entry.text
        earlier = self._sure.get(text) or self._unsure.pop(text, lesson)
        best = lesson if earlier.unsure and not lesson.unsure else earlier
        kept = self._unsure if best.unsure else self._sure
        kept[text] = replace(best, evidence=joined(earlier.evidence, lesson.evidence))
        if len(self._unsure) > _MOST_UNSURE:
            del self._unsure[next(iter(self._unsure))]


def _with_a_value(speech: Speech, scores: list[float], found: list[Passage]) -> list[Passage]:
    """A bare "the API is on port 7444" is no lesson, unless an entry has another port."""
    return [
        Passage(each.start, each.end, wording.lesson(each.text), ("corrects an entry",), score)
        for each, score in zip(speech.said, scores, strict=True)
        if score < classifier.WORTH_SUGGESTING
        and (score > _MAY_CORRECT or _REPORTS_A_CHANGE.search(each.text) or namings(each.text))
        and not any(passage.start <= each.start < passage.end for passage in found)
        and _gives_a_value(each.text)
    ]


def _gives_a_value(sentence: str) -> bool:
    if cues.is_ruled_out(sentence):
        return False
    claim = claim_of(sentence)
    has_value = claim.announces_change or any(term.exact for term in claim.terms)
    return has_value and len(claim.terms) > 2
