"""The methods of `Store` that read approved content and episodes."""

from __future__ import annotations

from typing import TYPE_CHECKING

from refl.api.base import Base, user_name
from refl.errors import BadInput

if TYPE_CHECKING:
    from refl.recall.query import Hit
    from refl.review.status import Status


class Using(Base):
    def recall(
        self, query: str, k: int = 10, user: str | None = None, episodes: bool = False
    ) -> list[Hit]:
        """Approved memories and skills, best first; with `episodes`, recorded turns too."""
        from refl.recall import episodes as episode_log
        from refl.recall import index

        if k < 1:
            raise BadInput(f"Cannot return {k} results", "Ask for at least 1.")
        with self._workspace() as workspace:
            hits = index.search(self._layout, workspace.ledger, query, k, user_name(user))
        if episodes:
            hits += episode_log.search(self._layout, query, k, user_name(user))
        return sorted(hits, key=lambda hit: -hit.score)[:k]

    def context(self, query: str | None = None, user: str | None = None, budget: int = 2000) -> str:
        """A prompt block of the approved entries that fit a query, or else the newest."""
        from refl.recall import index
        from refl.recall.context import block

        with self._workspace() as workspace:
            hits = index.search(self._layout, workspace.ledger, query or None, 200, user_name(user))
        return block(hits, budget)

    def status(self) -> Status:
        from refl.review.status import status

        with self._workspace() as workspace:
            return status(workspace)
