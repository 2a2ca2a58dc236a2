"""`UserReviewer`: one user's say over what is remembered about them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from refl.errors import BadInput, NotFound, ReflError
from refl.formats.memory import folder_for
from refl.store.change import Change
from refl.store.owners import owner_of_all

if TYPE_CHECKING:
    from refl.api import Store
    from refl.propose.outcome import Outcome
    from refl.propose.staging import Staging
    from refl.review.approve import Approvals
    from refl.review.pages import Page
    from refl.review.rollback import Rollback


class UserReviewer:
    """These methods are `Store`'s, for the changes whose files are all this user's.

    Ids are given whole. Any other change, shared ones too, raises `NotFound` in the same words as
    one that does not exist. A change never gets another owner, so checking first is safe.
    """

    def __init__(self, store: Store, user: str) -> None:
        self._store, self.user = store, user

    def changes(self, state: str = "pending", *, user: str | None = None, **options: Any) -> Page:
        return self._store.changes(state, user=self._only(user), **options)

    def count(self, state: str = "pending", *, user: str | None = None) -> int:
        return self._store.count(state, user=self._only(user))

    def show(self, id: str) -> Change:
        return self._store.show(self._own(id))

    def diff(self, id: str) -> str:
        return self._store.diff(self._own(id))

    def outcome(self, id: str) -> Outcome:
        return self._store.outcome(self._own(id))

    def approve(self, *ids: str, **options: Any) -> list[Change]:
        return self._store.approve(*map(self._own, ids), **options)

    def approve_each(
        self, ids: Sequence[str], *, shown: Mapping[str, str] | None = None, **options: Any
    ) -> Approvals:
        own = self._store._owned(ids, self.user)
        result = self._store.approve_each(own, shown=shown, **options)
        others: dict[str, ReflError] = {id: _not_found(id) for id in ids if id not in own}
        return replace(result, failed=result.failed | others)

    def reject(self, *ids: str, reason: str | None = None) -> list[str]:
        return self._store.reject(*map(self._own, ids), reason=reason)

    def reopen(self, id: str) -> Staging:
        return self._store.reopen(self._own(id))

    def editable(self, id: str, file: str | None = None) -> tuple[str, str]:
        return self._store.editable(self._own(id), file)

    def edit(
        self, id: str, text: str, file: str | None = None, *, editor: str | None = None
    ) -> Staging:
        return self._store.edit(self._own(id), text, file, editor=editor)

    def omit_rules(self, id: str, *, editor: str | None = None) -> Staging:
        return self._store.omit_rules(self._own(id), editor=editor)

    def refresh(self, id: str) -> Staging:
        return self._store.refresh(self._own(id))

    def take_back(self, *ids: str, reviewer: str | None = None) -> list[Change]:
        return self._store.take_back(*map(self._own, ids), reviewer=reviewer)

    def rollback(self, id: str, *, yes: bool = False, reviewer: str | None = None) -> Rollback:
        result = self._store.rollback(self._own(id), yes=yes, reviewer=reviewer)
        folder = folder_for(self.user)
        derived = [each for each in result.derived if owner_of_all(each.paths) == folder]
        return replace(result, derived=derived)

    def _own(self, id: str) -> str:
        if not self._store._owned([id], self.user):
            raise _not_found(id)
        return id

    def _only(self, user: str | None) -> str:
        if user is not None and user.strip() != self.user:
            raise BadInput(f"This is open for the user {self.user} alone", "Leave the user out.")
        return self.user


def _not_found(id: str) -> NotFound:
    return NotFound(f"No change of this user has the id {id!r}", "Give all of the id.")
