"""What a search needs from a tier."""

from collections.abc import Mapping
from typing import Protocol

from refl.recall.candidates import Candidate
from refl.recall.hits import Hit
from refl.recall.vector_store import VectorStore


class Ranking(Protocol):
    """One query against what is in view."""

    asked: list[str]  # the query's terms
    topic: str  # the query, as the embedder should see it

    @property
    def vectors(self) -> VectorStore: ...

    def candidates(self, k: int, similar: Mapping[int, float]) -> list[Candidate]:
        """At least the best `k`, by words and by these cosines."""

    def evidence(self, candidate: Candidate) -> float:
        """From 0 to 1, how much of the query it answers by words alone."""

    def hit(self, candidate: Candidate) -> Hit | None:
        """None if it turns out not to be what was approved."""

    def text(self, row: int) -> str:
        """What the embedder reads."""

    def passage(self, row: int) -> str:
        """What the reranker reads."""
