"""The inbox, as if other users' changes did not exist."""

from collections.abc import Callable

from refl.errors import BadInput
from refl.recall.user_scope import UserScope
from refl.store.change import Change
from refl.store.inbox import Inbox, Shelf


class UserInbox(Inbox):
    """It has no folder of its own, so a lookup that is not scoped here fails and cannot leak."""

    def __init__(self, whole: Inbox, scope: UserScope, is_approved: Callable[[str], bool]) -> None:
        """`is_approved` tells whether an id is of an approved change in scope."""
        self._whole, self._scope, self._is_approved = whole, scope, is_approved
        self._is_seen: dict[str, bool] = {}  # an id never changes its owner

    def ids(self, shelf: Shelf = "inbox") -> list[str]:
        return [id for id in self._whole.ids(shelf) if self._sees_id(id, shelf)]

    def has(self, id: str, shelf: Shelf = "inbox") -> bool:
        return self._whole.has(id, shelf) and self._sees_id(id, shelf)

    def load(self, id: str, shelf: Shelf = "inbox") -> Change:
        self._require(id, shelf)
        return self._whole.load(id, shelf)

    def load_all(self, shelf: Shelf = "inbox") -> tuple[list[Change], list[BadInput]]:
        """A damaged file may be anyone's. `refl pending` tells the person of it."""
        return list(filter(self._sees, self._whole.load_all(shelf)[0])), []

    def rejection_reason(self, id: str) -> str | None:
        return self._whole.rejection_reason(id) if self.has(id, "rejected") else None

    def add(self, change: Change, shelf: Shelf = "inbox") -> None:
        if not self._sees(change):
            raise BadInput(
                f"This is open for {self._scope}, and cannot change another user's entries",
                "Propose it without naming that user or their folder.",
            )
        self._whole.add(change, shelf)

    def amend(self, change: Change) -> None:
        if self.has(change.id):
            self._whole.amend(change)

    def move(self, id: str, to: Shelf, source: Shelf = "inbox") -> None:
        self._require(id, source)
        self._whole.move(id, to, source)

    def erase(self, id: str) -> None:
        if self.has(id):
            self._whole.erase(id)

    def _require(self, id: str, shelf: Shelf) -> None:
        if not self.has(id, shelf):
            raise BadInput(f"No pending change has the id {id!r}", "`refl pending` lists them.")

    def _sees_id(self, id: str, shelf: Shelf) -> bool:
        if shelf == "purged":  # an empty file, which has no owner
            return True
        if id in self._is_seen:
            return self._is_seen[id]
        try:
            return self._sees(self._whole.load(id, shelf))
        except BadInput:
            return False

    def _sees(self, change: Change) -> bool:
        """What is made of other users' entries is in their words, until a person approves it."""
        is_seen = all(map(self._scope.has_path, change.paths))
        is_seen = is_seen and all(map(self._is_approved, change.derived_from))
        self._is_seen[change.id] = is_seen
        return is_seen
