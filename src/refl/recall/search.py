"""A search from end to end: words, then meaning and the reranker where installed, then the cut."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from refl.recall.candidates import NEAR_THE_BEST, Candidate, best_first, rescale
from refl.recall.encoders import Encoders
from refl.recall.hits import Hit
from refl.recall.ranking import Ranking
from refl.recall.vectors import Vectors

if TYPE_CHECKING:
    from refl.recall.turn_ranking import TurnRanking
    from refl.recall.word_vectors import WordVectors

_RERANKED, _MATCHED_BY_WORD = 24, 60  # of the best so far
_SPARE = 20  # of the nearest in meaning, since they are then ordered by more than that
_RERANKER_WEIGHT, _RERANKER_FLOOR = 0.25, -11.5  # the preset gives unrelated texts about -11
_LONGEST_PASSAGE = 600  # characters
# With no word in common, one of these must hold: close in meaning, or less so but confirmed.
_CLOSE, _PLAUSIBLE, _CONFIRMED = 0.42, 0.2, -10.0
_SHORT_QUERY = 6  # terms
_MUCH_OF_IT, _NEARLY_ALL = 0.5, 0.75  # shares of a query
_WEAKEST = 0.15  # of the best relevance


def ranked(
    ranking: Ranking, query: str, k: int, encoders: Encoders, *, nearest: bool = False
) -> list[Candidate]:
    """The related entries, best first.

    `nearest` is for a prompt, where a missing rule costs more than a stray one: the best candidate
    counts as related however weak it is, and only those close to it come along.
    """
    if not ranking.asked:
        return []
    found = best_first(ranking.candidates(k, {}))

    def by_meaning(vectors: Vectors) -> dict[int, float]:
        vectors.catch_up(_rows(found[:_RERANKED]))
        return vectors.similarities(ranking.topic, k + _SPARE, _rows(found))

    if similar := encoders.with_vectors(ranking, by_meaning):
        found = best_first(ranking.candidates(k, similar))
    reranked = _reranked(ranking, query, found, encoders)
    if not nearest:
        found = _related(ranking, found, reranked, has_both_models=bool(similar and reranked))
    return _cut(ranking, _reordered(found, reranked), NEAR_THE_BEST if nearest else _WEAKEST)


def ranked_turns(ranking: "TurnRanking", query: str, k: int, encoders: Encoders) -> list[Candidate]:
    """Best first. Once one is related, the others are kept as the talk around it.

    Where the query names a speaker, or nearly all its words are there, the turns' own embedder
    orders them best, and needs no reranker. Where only meaning can help, it misses much that the
    other two models find, and to it any chat is fairly close to any question.
    """
    if not ranking.asked:
        return []
    found = best_first(ranking.candidates(k, {}))
    head = found[:_RERANKED]

    def by_meaning(vectors: Vectors) -> list[Candidate]:
        vectors.catch_up(_rows(head))
        similar = vectors.similarities(ranking.topic)
        return best_first(ranking.candidates(k, similar)) if similar else []

    def by_each_word(vectors: "WordVectors") -> list[Candidate]:
        best = by_meaning(vectors)
        ranking.add_matches(best, vectors.matches(_rows(best[:_MATCHED_BY_WORD]), ranking.rarity))
        return best_first(best)

    def best_evidence(best: list[Candidate]) -> float:
        return max(map(ranking.evidence, best[:_RERANKED]), default=0)

    if ranking.names_a_speaker or best_evidence(found) >= _NEARLY_ALL:
        ordered = encoders.with_word_vectors(ranking, by_each_word) or []
        if best_evidence(ordered) >= _MUCH_OF_IT:
            return _cut(ranking, ordered, _WEAKEST)
    with_meaning = encoders.with_vectors(ranking, by_meaning)
    found = with_meaning or found
    reranked = _reranked(ranking, query, found, encoders)
    if not _related(ranking, found[:_RERANKED], reranked, bool(with_meaning and reranked)):
        return []
    return _cut(ranking, _reordered(found, reranked), _WEAKEST)


def hits(
    ranking: Ranking, found: list[Candidate], explain: bool
) -> Iterator[tuple[Hit, Candidate]]:
    """Each one's text is read only when it is asked for."""
    for each in found:
        if hit := ranking.hit(each):
            yield replace(hit, explanation=each.explanation()) if explain else hit, each


def _rows(found: list[Candidate]) -> list[int]:
    return [each.row for each in found]


def _reranked(
    ranking: Ranking, query: str, found: list[Candidate], encoders: Encoders
) -> dict[int, float]:
    if not (rows := _rows(found[:_RERANKED])):
        return {}
    passages = (ranking.passage(row)[:_LONGEST_PASSAGE] for row in rows)
    scores = encoders.with_reranker(lambda m: m.rerank(query[-_LONGEST_PASSAGE:], [*passages]))
    return dict(zip(rows, scores.scores, strict=True)) if scores else {}


def _related(
    ranking: Ranking, found: list[Candidate], reranked: Mapping[int, float], has_both_models: bool
) -> list[Candidate]:
    # One shared word can be chance. Of a short query, the models can tell when it is.
    enough = _MUCH_OF_IT if has_both_models and len(ranking.asked) <= _SHORT_QUERY else 1e-9

    def is_related(each: Candidate) -> bool:
        confirmed = each.similarity >= _PLAUSIBLE and reranked.get(each.row, -99) >= _CONFIRMED
        return each.similarity >= _CLOSE or confirmed or ranking.evidence(each) >= enough

    return list(filter(is_related, found))


def _reordered(found: list[Candidate], reranked: Mapping[int, float]) -> list[Candidate]:
    if not reranked:
        return found
    for each in found:
        if each.row in reranked:
            each.parts["reranker"] = _RERANKER_WEIGHT * max(reranked[each.row] - _RERANKER_FLOOR, 0)
    return best_first(found)


def _cut(ranking: Ranking, found: list[Candidate], share: float) -> list[Candidate]:
    """Those with this share of the best one's relevance."""
    if not found:
        return []
    weakest = share * found[0].relevance
    found = [each for each in found if each.relevance >= weakest]
    rescale(found, max(max(ranking.evidence(each), each.similarity) for each in found[:3]))
    return found
