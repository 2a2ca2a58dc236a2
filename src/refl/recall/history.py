"""A conversation's items as an SDK gave them, kept beside its episodes so that it can go on."""

import json
from typing import Any

from refl.recall import episodes
from refl.store.database import transaction
from refl.store.layout import Layout

_OWN = "session = ? AND user = ?"


class History:
    def __init__(self, layout: Layout, session: str, user: str | None) -> None:
        self._layout, self._key = layout, (session, user or "")

    def items(self, limit: int | None) -> list[tuple[int, Any]]:
        """The newest, oldest first, each with a number that is never used again."""
        query = f"SELECT row, item FROM history WHERE {_OWN} ORDER BY row DESC LIMIT ?"
        with episodes.opened(self._layout) as db:
            rows = db.execute(query, (*self._key, -1 if limit is None else limit)).fetchall()
        return [(row, json.loads(item)) for row, item in reversed(rows)]

    def add(self, items: list[Any]) -> list[tuple[int, Any]]:
        insert = "INSERT INTO history VALUES (NULL, ?, ?, ?)"
        with episodes.opened(self._layout) as db, transaction(db):
            texts = (json.dumps(item, ensure_ascii=False) for item in items)
            rows = [db.execute(insert, (*self._key, text)).lastrowid or 0 for text in texts]
        return list(zip(rows, items, strict=True))

    def pop(self) -> Any:
        query = f"SELECT row, item FROM history WHERE {_OWN} ORDER BY row DESC LIMIT 1"
        with episodes.opened(self._layout) as db, transaction(db):
            for row, item in db.execute(query, self._key).fetchall():
                db.execute("DELETE FROM history WHERE row = ?", (row,))
                return json.loads(item)
        return None

    def clear(self) -> None:
        with episodes.opened(self._layout) as db:
            db.execute(f"DELETE FROM history WHERE {_OWN}", self._key)
