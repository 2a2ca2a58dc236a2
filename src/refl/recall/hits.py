"""What a search returns, and how relevance, recency and importance make its score."""

import time
from dataclasses import dataclass, field
from typing import Any

NEAR_THE_BEST = 0.4  # of its relevance; what is added to every prompt must be little
_HALF_LIFE = 30 * 86_400
# They scale relevance, so they order close matches and cannot bring up an unrelated one.
_RECENCY, _IMPORTANCE = 0.05, 0.15


@dataclass(frozen=True)
class Hit:
    id: str
    text: str
    tier: str  # semantic, procedural, episodic or archive
    score: float
    reviewed: bool
    path: str | None = None
    project: str | None = None
    session: str | None = None
    turn: str | None = None
    role: str | None = None
    name: str | None = None
    timestamp: str | None = None
    explanation: dict[str, Any] | None = None
    doubt: str | None = None  # says that the entry may be out of date, and why

    def to_json(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if value is not None}


@dataclass
class Candidate:
    """An entry or a turn on its way to being a hit."""

    row: int
    parts: dict[str, float]  # their sum is its relevance
    time: float
    importance: float  # from 0 to 1
    matched: list[str] = field(default_factory=list)  # the query's terms that it has itself
    similarity: float = 0

    @property
    def relevance(self) -> float:
        return sum(self.parts.values())

    @property
    def recency(self) -> float:
        return float(0.5 ** (max(time.time() - self.time, 0) / _HALF_LIFE))

    @property
    def score(self) -> float:
        rest = 1 - _RECENCY - _IMPORTANCE
        return self.relevance * (rest + _RECENCY * self.recency + _IMPORTANCE * self.importance)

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
