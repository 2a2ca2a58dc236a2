"""A conversation's items as an SDK gave them, kept beside its episodes so that it can go on."""

import json
from typing import Any

from refl.recall import episodes
from refl.store.layout import Layout
from refl.text import encodable


class History:
    def __init__(self, layout: Layout, session: str, user: str | None) -> None:
        self._layout, self._part = layout, episodes.part_of(session, user)

    def items(self, limit: int | None) -> list[tuple[int, Any]]:
        """The newest, oldest first, each with a number that is never used again."""
        most = None if limit is None or limit < 0 else limit
        with episodes.opened(self._layout) as kept:
            return [(e.row, json.loads(e.json)) for e in kept.newest_items(self._part, most)]

    def add(self, items: list[Any]) -> list[tuple[int, Any]]:
        texts = [encodable(json.dumps(item, ensure_ascii=False)) for item in items]
        with episodes.opened(self._layout) as kept:
            return list(zip(kept.add_items(self._part, texts), items, strict=True))

    def pop(self) -> Any:
        with episodes.opened(self._layout) as kept:
            return next(map(json.loads, kept.take_items(self._part, 1)), None)

    def clear(self) -> None:
        with episodes.opened(self._layout) as kept:
            kept.take_items(self._part, None)
