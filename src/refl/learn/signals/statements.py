"""The lessons in what one session's user said."""

import math
from collections import deque
from dataclasses import dataclass, replace
from datetime import date

from refl.claims.terms import claim_of
from refl.formats.transcripts.model import Turn
from refl.learn.detector import classifier, cues, kinds, passages, wording
from refl.learn.detector.repetition import Repeats
from refl.learn.detector.speech import Sentence
from refl.learn.lesson import Lesson, by_rules
from refl.store.change import Evidence, joined
from refl.store.entry import Entry

# The classifier learned from turns of which this share was lasting. In a long working session
# few are, and the same score then means less.
_TRAINED_RATE, _TRUST_IN_TURNS = 0.4, 12
_CAUTION = 1.25  # real sessions are less like the training turns than the scores suppose
_DOUBTFUL = -2.0  # the lowest score at which a sentence may still correct an entry
_MOST_UNSURE = 1000
_SENTENCES_IN_A_TURN = 3  # a long brief has as many chances to mislead as several turns


@dataclass(frozen=True)
class Speech:
    """A user's turn, as read."""

    turn: Turn
    said: list[Sentence]
    scores: list[float]
    day: date

    @property
    def typed(self) -> str:
        return " ".join(each.text for each in self.said)


class Statements:
    def __init__(self, session: str | None) -> None:
        self._session = session
        self._found: dict[str, tuple[float, Lesson]] = {}
        self._unsure: deque[str] = deque()
        self._repeats = Repeats()
        self._answers: deque[str] = deque(maxlen=200)
        self._turns = self._sure_turns = 0

    def answered(self, text: str) -> None:
        self._answers.append(text[:4000])

    def take(self, speech: Speech, corrects: bool, like: Lesson | None) -> None:
        """`like` has what the turn's lessons share. Without it, the turn is only counted."""
        weight = math.ceil(len(speech.said) / _SENTENCES_IN_A_TURN)
        self._turns += weight
        self._sure_turns += min(sum(x >= classifier.SURE for x in speech.scores), weight)
        if like:
            for passage in passages.lasting(speech.turn.text, speech.said, speech.scores):
                entry = kinds.entry_for(passage.lesson, speech.day, corrects)
                quote = Evidence(self._session, speech.turn.id, passage.quote)
                self._keep(passage.score, like, entry, (quote,), ", ".join(passage.reasons))
        for sentence, score in zip(speech.said, speech.scores, strict=True):
            if score >= classifier.SURE:
                continue
            quote = Evidence(self._session, speech.turn.id, sentence.text)
            again = self._repeats.take(quote, score)
            if like and again:
                entry = kinds.entry_for(again.text, speech.day, corrects=True)
                quotes = tuple(again.quotes.values())
                self._keep(math.inf, like, entry, quotes, f"asked for {len(quotes)} times")
            elif like and _DOUBTFUL < score < passages.LASTING and _gives_a_value(sentence.text):
                entry = kinds.entry_for(wording.lesson(sentence.text), speech.day, corrects)
                self._keep(score, like, entry, (quote,), "corrects an approved entry")

    def lessons(self) -> list[Lesson]:
        trusted = _TRAINED_RATE * _TRUST_IN_TURNS
        rate = (self._sure_turns + trusted) / (self._turns + _TRUST_IN_TURNS)
        rarity = max(_odds(_TRAINED_RATE) - _odds(rate), 0)
        bar = min(passages.LASTING + _CAUTION * rarity, classifier.SURE)
        speller = wording.Speller(self._answers if self._found else ())
        return [
            replace(lesson, entry=replace(lesson.entry, text=speller.mend(text)), doubtful=x < bar)
            for text, (x, lesson) in self._found.items()
        ]

    def _keep(
        self, score: float, like: Lesson, entry: Entry, quotes: tuple[Evidence, ...], why: str
    ) -> None:
        best, earlier = self._found.get(entry.text, (score, like))
        evidence = joined(earlier.evidence, quotes)
        lesson = replace(like, entry=entry, evidence=evidence, evaluator=by_rules(why))
        self._found[entry.text] = max(best, score), lesson
        if score < classifier.SURE and earlier is like:
            self._unsure.append(entry.text)
        if len(self._unsure) > _MOST_UNSURE:
            oldest = self._unsure.popleft()
            if self._found[oldest][0] < classifier.SURE:
                del self._found[oldest]


def _gives_a_value(sentence: str) -> bool:
    claim = claim_of(sentence)
    has_value = claim.announces_change or any(term.exact for term in claim.terms)
    return has_value and len(claim.terms) > 2 and not cues.is_ruled_out(sentence)


def _odds(share: float) -> float:
    return math.log(share / (1 - share))
