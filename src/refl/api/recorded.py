"""The methods of `Store` that show what was recorded of sessions and of users."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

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

    def export_user(self, user: str) -> dict[str, Any]:
        """All that is kept of a user, as JSON: `user`, and lists that a purge leaves empty.

        `entries` are in force. `approved`, `pending`, `rejected` and `replaced` are changes to
        them, and `quoted` has the user's words in shared changes. `sessions` and `histories` were
        recorded, and `jobs` published. The others are `suggestions`, `evaluations` and `counts`.
        """
        from refl.report.user_export import export

        name = self._acting_for(user)
        if name is None:
            raise BadInput("No user is named", "Give a user's name.")
        found: dict[str, Any] = {"user": name}
        for store in self._in_view():
            with store._workspace() as workspace:
                for kind, own in export(workspace, name).items():
                    found.setdefault(kind, []).extend(own)
        return found
