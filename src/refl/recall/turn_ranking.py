"""Ranking recorded turns. A turn is short, so its setting says as much as its own words do.

The weights were fitted on LoCoMo conversations and rounded; see docs/benchmarks.md.
"""

import heapq
import re
from collections import defaultdict
from collections.abc import Mapping
from datetime import UTC, date, datetime, timedelta
from itertools import groupby

from refl.recall import dates
from refl.recall.candidates import Candidate
from refl.recall.hits import Hit
from refl.recall.query import coverage, query_terms, rarity, strength, telling, weight
from refl.recall.terms import is_light, may_be_short_form
from refl.recall.turns import ASKS, DATED, PERSONAL, SPOKEN, Recorded, Turns

_OWN_WORDS = 4.8
_BEST_WORDS = 2.0  # more for the very best matches, lest their own neighbours pass them
_NEARBY_WORDS = 4.5  # the query's words that it lacks, and that turns near it have
_FADING = (1, 0.65, 0.42, 0.27, 0.18, 0.12)  # by distance
_ANSWER = 1.7  # the turn before it asks something, and matches
_CONTINUATION = 0.8  # the same speaker's turn before it matches
_TOPIC, _TOPIC_REACH = 1.6, 12  # the best match in this part of the conversation
_SPEAKER, _DATE, _TIME_ASKED, _STATEMENT = 2.8, 6.0, 2.0, 0.5
_MEANING, _MEANING_NEARBY, _MEANING_OF_QUESTION, _MEANING_OF_REPLY = 4.8, 6.2, 3.8, 1.8
_WORD_MEANINGS = 11.0
# Shared words count for less where the models see them too.
_WORDS_BESIDE_MEANING, _WORDS_BESIDE_THEIR_MEANINGS = 0.7, 0.3

_NAME_WEIGHT = 0.1  # in a turn, a speaker's name is mostly someone addressing them
_PREFIX_STRENGTH, _SHORTEST_PREFIX = 0.5, 4  # `config` for `configuration`, and the reverse
_MOST_LONGER_FORMS = 10
_USUAL_LENGTH = 60  # terms; only longer turns are marked down
_SEEDS, _REACH, _MOST_OF_A_DATE = 100, 3, 300
_POSSESSIVE = re.compile(r"(?:['\u2019]s|s['\u2019])\W*$")


class TurnRanking:
    """One query against the turns in view."""

    def __init__(self, turns: Turns, query: str) -> None:
        self._turns, self.vectors = turns, turns.vectors
        self._period, undated = dates.period_in(query)
        self._asks_time = dates.asks_time(query)
        asked = query_terms(query)
        names = {name: set(query_terms(name)) for name in turns.speakers()}
        self._named = _in_order_of_mention(names, asked)
        self.names_a_speaker = bool(self._named)
        self._name_terms = {term for name in self._named for term in names[name]}
        self.asked = [term for term in asked if term not in self._name_terms] or asked
        self.topic = self._in_first_person(undated) or query
        self._present: set[str] = set()  # the terms that some turn has
        self._forms = self._forms_of(asked)
        self._mentions = turns.mentions({form for each in self._forms.values() for form in each})
        self._strengths = {term: found for term in asked if (found := self._strengths_of(term))}
        self._weights: dict[str, float] = {}
        self._own: dict[int, float] = defaultdict(float)  # each turn's BM25
        for term, found in self._strengths.items():
            share = 1 if term in self.asked else _NAME_WEIGHT
            self._weights[term] = weight(term, len(found), turns.count) * share
            for row, value in found.items():
                self._own[row] += self._weights[term] * value
        is_a_date = self._period is not None and all(map(is_light, query_terms(undated)))
        self._on_topic = is_a_date or bool(self._named or self._present & telling(asked))
        self._loaded: dict[int, Recorded] = {}

    def candidates(self, k: int, similar: Mapping[int, float]) -> list[Candidate]:
        seeds = heapq.nlargest(max(k, _SEEDS), similar, key=similar.__getitem__)
        rows = set(seeds)
        if self._on_topic:
            seeds = seeds[:20] + heapq.nlargest(max(k, _SEEDS), self._own, key=self._own_then_new)
            rows.update(row + step for row in seeds for step in range(-_REACH, _REACH + 1))
            rows.update(self._of_the_period())
        self._loaded = self._turns.at(rows | {row - 1 for row in rows})
        best = max(self._own.values(), default=0) or 1
        usual = sum(similar.values()) / (len(similar) or 1)
        found = []
        for row in rows & self._loaded.keys():
            turn = self._loaded[row]
            scale = (_WORDS_BESIDE_MEANING if similar else 1) / best
            parts = {name: value * scale for name, value in self._words(row).items()}
            parts["words"] += _BEST_WORDS * (self._own.get(row, 0) / best) ** 4
            parts |= self._setting(turn)
            if similar:
                parts["meaning"] = self._meaning(row, similar, usual)
            matched = [term for term in self.asked if row in self._strengths.get(term, ())]
            importance = 0.1 if turn.traits & SPOKEN else 0  # below any approved entry's default
            found.append(Candidate(row, parts, turn.time, importance, matched, similar.get(row, 0)))
        return found

    def rarity(self, word: str) -> float:
        having = (len(self._strengths.get(term, ())) for term in query_terms(word))
        return rarity(min(having, default=0), self._turns.count)

    def add_matches(self, candidates: list[Candidate], matches: Mapping[int, float]) -> None:
        """`matches` are by the meaning of the query's words, for the best of the candidates."""
        for each in candidates if matches else ():
            each.parts["word meanings"] = _WORD_MEANINGS * matches.get(each.row, 0)
            each.parts["neighbours"] *= _WORDS_BESIDE_THEIR_MEANINGS
            # An identifier or a path is meant to the letter. Its whole is a term with underscores.
            if not any("_" in term for term in each.matched):
                each.parts["words"] *= _WORDS_BESIDE_THEIR_MEANINGS

    def evidence(self, candidate: Candidate) -> float:
        """From 0 to 1: how much of the query the turn and its neighbours answer."""
        if not self._on_topic:
            return 0
        rows = range(candidate.row - 1, candidate.row + 2)
        near = [term for term, found in self._strengths.items() if any(r in found for r in rows)]
        given = any(candidate.parts.get(part) for part in ("speaker", "date"))
        return max(coverage(near, self.asked), 0.5 if given else 0.1)

    def text(self, row: int) -> str:
        return self._turns.text(row)

    def passage(self, row: int) -> str:
        """For the reranker: with its speaker, and the question that it answers."""
        parts = []
        if self._follows_a_question(row):
            parts += re.findall(r"[^.!?\n]*\?", self.text(row - 1)[-500:])[-1:]
        if name := self._loaded[row].name:
            parts.append(f"{name}:")
        return " ".join([*parts, self.text(row)]).strip()

    def hit(self, candidate: Candidate) -> Hit | None:
        return self._turns.hit(self._loaded[candidate.row], round(candidate.score, 4))

    def _in_first_person(self, query: str) -> str:
        """As the speaker would put it. Empty if the query has nothing but names.

        To an embedder, a name makes every greeting of that person look like the answer.
        """
        said: list[str] = []
        for is_name, words in groupby(query.split(), self._is_a_name):
            if not is_name:
                said += words
            else:
                said.append("my" if _POSSESSIVE.search([*words][-1]) else "I")
        return " ".join(said) if query_terms(" ".join(said)) else ""

    def _is_a_name(self, word: str) -> bool:
        return not self._name_terms.isdisjoint(query_terms(word))

    def _own_then_new(self, row: int) -> tuple[float, int]:
        return self._own[row], row

    def _strengths_of(self, term: str) -> dict[int, float]:
        found = {}
        for form in self._forms[term]:
            for row, times, length in (mentions := self._mentions[form]):
                value = strength(times, max(1, 0.25 + 0.75 * length / _USUAL_LENGTH))
                found[row] = value if form == term else _PREFIX_STRENGTH * min(value, 1)
            if mentions and (form == term or (form.startswith(term) and may_be_short_form(term))):
                self._present.add(term)
        return found

    def _forms_of(self, asked: list[str]) -> dict[str, list[str]]:
        """Each term's longer and shorter relatives, and then itself."""
        starts = [
            t for t in asked if len(t) >= _SHORTEST_PREFIX and t.isalpha() and not is_light(t)
        ]
        forms = {term: [term] for term in asked}
        for term, longer in self._turns.longer_terms(starts, _MOST_LONGER_FORMS).items():
            shorter = [term[:end] for end in range(max(len(term) - 4, _SHORTEST_PREFIX), len(term))]
            forms[term] = [*longer, *shorter, term]
        return forms

    def _words(self, row: int) -> dict[str, float]:
        own, nearby = self._own.get, 0.0
        for term, found in self._strengths.items():
            near = max(
                max(found.get(row - step, 0), found.get(row + step, 0)) * fading
                for step, fading in enumerate(_FADING)
            )
            nearby += self._weights[term] * (near - found.get(row, 0))
        topic = max(own(row + step, 0) for step in range(-_TOPIC_REACH, _TOPIC_REACH + 1))
        answer = own(row - 1, 0) if self._follows_a_question(row) else 0
        setting = _ANSWER * answer + _CONTINUATION * own(row - 2, 0) + _TOPIC * topic
        return {"words": _OWN_WORDS * own(row, 0), "neighbours": _NEARBY_WORDS * nearby + setting}

    def _setting(self, turn: Recorded) -> dict[str, float]:
        parts = {}
        if turn.name in self._named[:1]:  # of two people, the first is the question's subject
            parts["speaker"] = _SPEAKER / len(self._named)
        if self._period:
            late = self._period.days_after(datetime.fromtimestamp(turn.time, UTC).date())
            # People tell of a thing for days afterwards, and seldom before.
            parts["date"] = _DATE * (0.8 * 0.9**late if late > 0 else 0.5**-late)
        parts["statement"] = _STATEMENT * (turn.traits & (DATED | PERSONAL)).bit_count()
        if self._asks_time and turn.traits & DATED:
            parts["statement"] += _TIME_ASKED
        return parts

    def _meaning(self, row: int, similar: Mapping[int, float], usual: float) -> float:
        def above(row: int) -> float:
            return similar.get(row, usual) - usual

        nearby = max(above(row + step) for step in range(-_REACH, _REACH + 1))
        question = above(row - 1) if self._follows_a_question(row) else 0
        total = _MEANING * above(row) + _MEANING_NEARBY * nearby + _MEANING_OF_QUESTION * question
        return max(total + _MEANING_OF_REPLY * above(row + 1) + _MEANING * usual, 0)

    def _follows_a_question(self, row: int) -> bool:
        return row - 1 in self._loaded and bool(self._loaded[row - 1].traits & ASKS)

    def _of_the_period(self) -> list[int]:
        """The best matches from the days that the query names, and the week after."""
        if self._period is None:
            return []
        first, last, any_year = self._period
        years = range(date.today().year - 10, date.today().year + 1) if any_year else [first.year]
        found: dict[int, int] = {}
        for year in years:
            start = datetime(year, first.month, 1, tzinfo=UTC) + timedelta(first.day - 1)
            span = start.timestamp(), (start + (last - first) + timedelta(8)).timestamp()
            found.update(self._turns.traits_during(*span))

        def merit(row: int) -> tuple[float, int, int]:
            return self._own.get(row, 0), found[row] & SPOKEN, -row

        return heapq.nlargest(_MOST_OF_A_DATE, found, key=merit)


def _in_order_of_mention(names: dict[str, set[str]], asked: list[str]) -> list[str]:
    """The speakers that a query names. `Ana Lima` is not meant by "Ana Ruiz", if both spoke."""
    given = {name: parts & set(asked) for name, parts in names.items()}
    named = [
        n for n, parts in given.items() if parts and not any(parts < o for o in given.values())
    ]
    return sorted(named, key=lambda name: min(map(asked.index, given[name])))
