"""A search from end to end: words, then meaning and the reranker where installed, then the cut."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from refl.notices import notify
from refl.recall.candidates import NEAR_THE_BEST, Candidate, best_first, rescale
from refl.recall.encoders import Encoders
from refl.recall.hits import Hit
from refl.recall.ranking import Ranking
from refl.recall.vector_store import CannotKeep

if TYPE_CHECKING:
    from refl.models.llama.encoders import Embedder, Reranker

_RERANKED = 24
_RERANKER_WEIGHT, _RERANKER_FLOOR = 0.25, -11.5  # the preset gives unrelated texts about -11
_LONGEST_PASSAGE = 600  # characters
# With no word in common, one of these must hold: close in meaning, or less so but confirmed.
_CLOSE, _PLAUSIBLE, _CONFIRMED = 0.42, 0.2, -10.0
_SHORT_QUERY = 6  # terms
_WEAKEST = 0.15  # of the best relevance


def ranked(
    ranking: Ranking,
    query: str,
    k: int,
    encoders: Encoders,
    *,
    together: bool = False,
    nearest: bool = False,
) -> list[Candidate]:
    """The related candidates, best first.

    `together` is for turns: once one is related, the others are kept as the talk around it.
    `nearest` is for a prompt, where a missing rule costs more than a stray one: the best candidate
    counts as related however weak it is, and only those close to it come along.
    """
    if not ranking.asked:
        return []
    found = best_first(ranking.candidates(k, {}))
    similar = encoders.with_embedder(lambda model: _similarities(ranking, found, model))
    if similar:
        found = best_first(ranking.candidates(k, similar))
    if not (head := found[:_RERANKED]):
        return []
    scores = encoders.with_reranker(lambda model: _rerank(ranking, query, head, model))
    reranked = dict(zip((each.row for each in head), scores or (), strict=False))
    # One shared word can be chance. Of a short query, the models can tell when it is.
    enough = 0.5 if similar and scores and len(ranking.asked) <= _SHORT_QUERY else 1e-9

    def is_related(each: Candidate) -> bool:
        confirmed = each.similarity >= _PLAUSIBLE and reranked.get(each.row, -99) >= _CONFIRMED
        return ranking.evidence(each) >= enough or each.similarity >= _CLOSE or confirmed

    if together:
        found = found if any(map(is_related, head)) else []
    elif not nearest:
        found = list(filter(is_related, found))
    if not found:
        return []
    for each in found:
        if each.row in reranked:
            each.parts["reranker"] = _RERANKER_WEIGHT * max(reranked[each.row] - _RERANKER_FLOOR, 0)
    found = best_first(found) if reranked else found
    weakest = (NEAR_THE_BEST if nearest else _WEAKEST) * found[0].relevance
    found = [each for each in found if each.relevance >= weakest]
    rescale(found, max(max(ranking.evidence(each), each.similarity) for each in found[:3]))
    return found


def hits(
    ranking: Ranking, found: list[Candidate], explain: bool
) -> Iterator[tuple[Hit, Candidate]]:
    """Each one's text is read only when it is asked for."""
    for each in found:
        if hit := ranking.hit(each):
            yield replace(hit, explanation=each.explanation()) if explain else hit, each


def _similarities(
    ranking: Ranking, by_words: list[Candidate], embedder: "Embedder"
) -> dict[int, float]:
    from refl.recall.vectors import LONGEST_TEXT, Vectors

    vectors = Vectors(ranking, embedder)
    try:
        vectors.catch_up([each.row for each in by_words[:_RERANKED]])
    except CannotKeep as error:
        notify(f"New texts cannot be embedded ({error}), so only words find them.")
    return vectors.similarities(ranking.topic[-LONGEST_TEXT:])


def _rerank(ranking: Ranking, query: str, head: list[Candidate], model: "Reranker") -> list[float]:
    passages = [ranking.passage(each.row)[:_LONGEST_PASSAGE] for each in head]
    return model.rerank(query[-_LONGEST_PASSAGE:], passages).scores
