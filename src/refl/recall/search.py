"""A search from end to end: words, then meaning and the reranker where installed, then the cut."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from refl.recall.candidates import NEAR_THE_BEST, Candidate, best_first, rescale
from refl.recall.encoders import Encoders
from refl.recall.hits import Hit
from refl.recall.ranking import Ranking
from refl.recall.vectors import LONGEST_TEXT, Vectors

if TYPE_CHECKING:
    from refl.recall.turn_ranking import TurnRanking

_RERANKED, _MATCHED_BY_WORD, _JUDGED = 24, 60, 10  # of the best so far
_SPARE = 20  # of the nearest in meaning, since they are then ordered by more than that
_RERANKER_WEIGHT, _RERANKER_FLOOR = 0.25, -11.5  # the preset gives unrelated texts about -11
_LONGEST_PASSAGE = 600  # characters
# With no word in common, one of these must hold: close in meaning, or less so but confirmed.
_CLOSE, _PLAUSIBLE, _CONFIRMED = 0.42, 0.2, -10.0
_SHORT_QUERY = 6  # terms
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
    """Best first. Once one is related, the others are kept as the talk around it."""
    if not ranking.asked:
        return []
    by_words = best_first(ranking.candidates(k, {}))

    def by_meaning(vectors: Vectors) -> list[Candidate]:
        vectors.catch_up(_rows(by_words[:_RERANKED]))
        if not (similar := vectors.similarities(ranking.topic)):
            return []
        found = best_first(ranking.candidates(k, similar))
        ranking.add_matches(found, vectors.matches(_rows(found[:_MATCHED_BY_WORD]), ranking.rarity))
        return best_first(found)

    with_meaning = encoders.with_vectors(ranking, by_meaning, of_turns=True)
    found = with_meaning or by_words
    head = found[:_RERANKED]
    if with_meaning and encoders.has_one_for_turns:
        _judge_closeness(ranking, found, encoders)
        # After the words' vectors the reranker improves no order, so it only settles a doubt.
        if _related(ranking, head, {}, has_both_models=True):
            return _cut(ranking, found, _WEAKEST)
    reranked = _reranked(ranking, query, head, encoders)
    if not _related(ranking, head, reranked, has_both_models=bool(with_meaning and reranked)):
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


def _judge_closeness(ranking: Ranking, found: list[Candidate], encoders: Encoders) -> None:
    """By the entries' embedder. To that of turns, any chat is fairly close to any question."""
    texts = [ranking.text(row)[:_LONGEST_PASSAGE] for row in _rows(found[:_JUDGED])]
    embedded = encoders.with_embedder(lambda m: m.embed([ranking.topic[-LONGEST_TEXT:], *texts]))
    cosines = (embedded.vectors[1:] @ embedded.vectors[0]).tolist() if embedded else []
    for place, each in enumerate(found):
        each.similarity = cosines[place] if place < len(cosines) else 0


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
    enough = 0.5 if has_both_models and len(ranking.asked) <= _SHORT_QUERY else 1e-9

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
