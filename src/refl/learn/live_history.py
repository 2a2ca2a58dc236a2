"""A live conversation's history, of which only what may be captured reaches the disk."""

import os
from typing import Any

from refl.learn.leaving_out import here
from refl.recall.history import History
from refl.store import capture
from refl.store.layout import Layout


class LiveHistory:
    """The rest is held in memory, so that the conversation goes on for as long as its process."""

    def __init__(self, layout: Layout, session: str, user: str | None) -> None:
        self._stored, self._session = History(layout, session, user), session
        self._held: list[tuple[int, int, Any]] = []  # the stored item before it, its number, itself

    def items(self, limit: int | None) -> list[tuple[int, Any]]:
        stored = [(number, number, item) for number, item in self._stored.items(limit)]
        both = [each[1:] for each in sorted(stored + self._held, key=lambda each: each[0])]
        return both if limit is None or limit < 0 else both[max(len(both) - limit, 0) :]

    def add(self, items: list[Any]) -> list[tuple[int, Any]]:
        chosen = capture.load()
        if not chosen.paused_since and not chosen.exclusion_of(self._session, here()):
            return self._stored.add(items)
        # Far above the stored numbers, and unlike those of another process.
        first = 2**62 + int.from_bytes(os.urandom(7))
        numbered, last = list(enumerate(items, first)), self._last_stored()
        self._held += [(last, number, item) for number, item in numbered]
        return numbered

    def pop(self) -> Any:
        if self._held and self._held[-1][0] >= self._last_stored():
            return self._held.pop()[2]
        return self._stored.pop()

    def clear(self) -> None:
        self._held.clear()
        self._stored.clear()

    def _last_stored(self) -> int:
        return next((number for number, _ in self._stored.items(1)), 0)
