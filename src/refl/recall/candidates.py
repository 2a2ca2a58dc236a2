"""How relevance, recency and importance make a result's score."""

from time import time as now
from typing import Any

NEAR_THE_BEST = 0.4  # of its relevance; what is added to every prompt must be little
_HALF_LIFE = 30 * 86_400
# They scale relevance, so they order close matches and cannot bring up an unrelated one.
_RECENCY, _IMPORTANCE = 0.05, 0.15


class Candidate:
    """An entry or a turn on its way to being a hit."""

    def __init__(
        self,
        row: int,
        parts: dict[str, float],
        time: float,
        importance: float,
        matched: list[str],
        similarity: float,
    ) -> None:
        self.row, self.time = row, time
        self.parts = parts  # their sum is its relevance
        self.importance = importance  # from 0 to 1
        self.matched = matched  # the query's terms that it has itself
        self.similarity = similarity
        # To the minute, or the order in which equals are made would decide between them.
        age = max(now() // 60 * 60 + 60 - time, 0)
        self.recency: float = 0.5 ** (age / _HALF_LIFE)
        rest = 1 - _RECENCY - _IMPORTANCE
        self._scale: float = rest + _RECENCY * self.recency + _IMPORTANCE * importance

    @property
    def relevance(self) -> float:
        return sum(self.parts.values())

    @property
    def score(self) -> float:
        return sum(self.parts.values()) * self._scale

    def explanation(self) -> dict[str, Any]:
        return {
            "relevance": round(self.relevance, 4),
            "recency": round(self.recency, 4),
            "importance": round(self.importance, 4),
            "parts": {name: round(value, 4) for name, value in self.parts.items() if value},
            "matched": self.matched,
        }


def best_first(candidates: list[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda each: (-each.score, -each.time, -each.row))


def rescale(candidates: list[Candidate], best: float) -> None:
    """Make the highest relevance `best`, so that entries and turns can share one list."""
    factor = best / (max((each.relevance for each in candidates), default=0) or 1)
    for each in candidates:
        each.parts = {name: value * factor for name, value in each.parts.items()}
