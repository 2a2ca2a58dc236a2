"""The methods of `Store` that show a reviewer what was recorded."""

from __future__ import annotations

from typing import TYPE_CHECKING

from refl.api.base import Base
from refl.errors import BadInput

if TYPE_CHECKING:
    from refl.recall.hits import Hit
    from refl.store.change import Change, Evidence


class Records(Base):
    def turns_around(
        self, change: Change, evidence: Evidence, before: int = 2, after: int = 2
    ) -> list[Hit]:
        """The recorded turn that a change quotes, with the score 1, and its neighbours.

        Empty if that turn is not recorded. A user's entry, and a copy made by `as_user`, get only
        that user's turns.
        """
        from refl.review.quoted_turns import turns_around

        if min(before, after) < 0:
            raise BadInput("Cannot return fewer than 0 turns", "Ask for 0 or more.")
        found = (
            turns_around(store._layout, change, evidence, before, after, self._scope)
            for store in self._in_view()
        )
        return next(filter(None, found), [])
