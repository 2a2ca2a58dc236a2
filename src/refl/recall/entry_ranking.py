"""Ranking approved memories and skills."""

import heapq
from collections.abc import Mapping
from typing import TYPE_CHECKING

from refl.recall.candidates import Candidate
from refl.recall.index import ApprovedEntries
from refl.recall.query import View, coverage, query_terms, strength, telling
from refl.recall.table import ALL, OF_THE_OCCASION, Indexed
from refl.recall.terms import may_be_short_form

if TYPE_CHECKING:
    from refl.recall.hits import Hit
    from refl.recall.vector_store import VectorStore

_WORDS, _MEANING = 5.0, 8.0
_OCCASION_BESIDE_MEANING = 3  # the models read only a lesson's own text, and would outvote it
_BODY_WEIGHT = 0.4  # a skill's description says what it is for; its body mentions much else
_SHORT_FORM_WEIGHT, _OCCASION_WEIGHT = 0.3, 0.8
_USUAL_TITLE, _USUAL_BODY, _USUAL_OCCASION = 12, 300, 20  # terms
_MUCH_OF_A_PROMPT = 0.25  # of its terms, for a lesson that only its occasion ties to it
_SPARE = 20  # the first cut knows nothing of length or age, so it takes more than are wanted


class EntryRanking:
    """One query against the entries in view, or with no view against all."""

    def __init__(
        self, entries: ApprovedEntries, view: View | None, query: str, *, is_a_prompt: bool = False
    ) -> None:
        """A prompt also finds the lessons that were taught on an occasion like it."""
        self._entries, self._view, self._is_a_prompt = entries, view, is_a_prompt
        self._among = entries.in_view(view) if view else ALL
        self.asked, self.topic = query_terms(query), query
        self._telling = telling(self.asked)
        self.loaded: dict[int, Indexed] = {}
        self._occasions: dict[int, dict[str, float]] = {}
        self._evidence: dict[frozenset[str], float] = {}

    @property
    def vectors(self) -> "VectorStore":
        return self._entries.vectors(self._among)

    def candidates(self, k: int, similar: Mapping[int, float]) -> list[Candidate]:
        found, weights = self._entries.matching(
            self.asked, self._among, k + _SPARE, by_occasion=self._is_a_prompt
        )
        if similar:
            found += self._entries.at(heapq.nlargest(k + _SPARE, similar, key=similar.__getitem__))
        self.loaded = {each.row: each for each in found}
        scores = {row: _scores(each, weights) for row, each in self.loaded.items()}
        if self._is_a_prompt:
            self._occasions = {
                row: self._by_occasion(each, scores[row], weights)
                for row, each in self.loaded.items()
            }
        sums = {
            row: (sum(own.values()), sum(self._occasions.get(row, {}).values()))
            for row, own in scores.items()
        }
        scale = _WORDS / (max(map(sum, sums.values()), default=0) or 1)
        candidates = []
        for row, entry in self.loaded.items():
            similarity, (own, occasion) = similar.get(row, 0), sums[row]
            if not (similar or occasion) and self._telling.isdisjoint(scores[row]):
                continue  # found by a chance word of its occasion
            parts = {"words": scale * own, "occasion": scale * occasion}
            if similar:
                parts["occasion"] *= _OCCASION_BESIDE_MEANING
            parts["meaning"] = _MEANING * max(similarity, 0)
            importance = 1 if entry.pinned else (entry.importance - 1) / 4
            matched = list(scores[row])
            candidates.append(Candidate(row, parts, entry.changed, importance, matched, similarity))
        return candidates

    def evidence(self, candidate: Candidate) -> float:
        """From 0 to 1: how much of the query the entry has, with its occasion."""
        matched = frozenset((*candidate.matched, *self._occasions.get(candidate.row, ())))
        if matched not in self._evidence:  # most candidates have the same terms
            is_telling = not self._telling.isdisjoint(matched)
            self._evidence[matched] = coverage(matched, self.asked) if is_telling else 0
        return self._evidence[matched]

    def _by_occasion(
        self, entry: Indexed, own: dict[str, float], weights: dict[str, float]
    ) -> dict[str, float]:
        """BM25 for each term of what was being said when it was taught."""
        said = set(entry.body.split())
        each = _OCCASION_WEIGHT * strength(1, 0.5 + 0.5 * len(said) / _USUAL_OCCASION)
        found = {
            term: each * value for term, value in weights.items() if OF_THE_OCCASION + term in said
        }
        if not found or not self._telling.isdisjoint(own):
            return found
        is_alike = coverage([*found, *own], self.asked) >= _MUCH_OF_A_PROMPT
        return found if is_alike and not self._telling.isdisjoint(found) else {}

    def text(self, row: int) -> str:
        """For the models. A skill's opening lines are its name and description."""
        found = self._entries.at([row])
        return (self._entries.text(found[0]) if found else None) or ""

    passage = text

    def hit(self, candidate: Candidate) -> "Hit | None":
        from refl.recall.hits import Hit  # the hook makes none, and cannot wait for dataclasses

        entry = self.loaded[candidate.row]
        if (text := self._entries.text(entry)) is None:
            return None
        tier, score = "procedural" if entry.is_skill else "semantic", round(candidate.score, 4)
        why = self._entries.doubts(self._view).about(entry, text) if self._view else None
        doubt = why and f"may be out of date: {why}"
        return Hit(entry.id, text, tier, score, True, entry.path, entry.project, doubt=doubt)


def _scores(entry: Indexed, weights: dict[str, float]) -> dict[str, float]:
    """BM25 for each term that the entry has."""
    title, body = entry.title.split(), entry.body.split()
    title_length = 0.5 + 0.5 * len(title) / _USUAL_TITLE
    body_length = 0.5 + 0.5 * len(body) / _USUAL_BODY
    scores, spaced = {}, f" {entry.title} {entry.body}"
    for term, weight in weights.items():
        if term in title:
            scores[term] = weight * strength(title.count(term), title_length)
        elif term in body:
            scores[term] = weight * _BODY_WEIGHT * strength(body.count(term), body_length)
        elif term in spaced and f" {term}" in spaced and may_be_short_form(term):
            scores[term] = weight * _SHORT_FORM_WEIGHT * strength(1, title_length)
    return scores
