"""What a search needs from a tier."""

import sqlite3
from collections.abc import Mapping
from typing import Protocol

from refl.recall.candidates import Candidate
from refl.recall.hits import Hit


class Ranking(Protocol):
    """One query against what is in view. Its database has a table `vectors`."""

    db: sqlite3.Connection
    asked: list[str]  # the query's terms
    topic: str  # the query, as the embedder should see it

    def candidates(self, k: int, similar: Mapping[int, float]) -> list[Candidate]:
        """At least the best `k`, by words and by these cosines."""

    def evidence(self, candidate: Candidate) -> float:
        """From 0 to 1, how much of the query it answers by words alone."""

    def hit(self, candidate: Candidate) -> Hit | None:
        """None if it turns out not to be what was approved."""

    def embeddable(self) -> tuple[str, list[object]]:
        """A query for the rows that should have a vector, and its values."""

    def in_view(self) -> tuple[str, list[object]]:
        """A condition on `row`, and its values."""

    def text(self, row: int) -> str:
        """What the embedder reads."""

    def passage(self, row: int) -> str:
        """What the reranker reads."""
