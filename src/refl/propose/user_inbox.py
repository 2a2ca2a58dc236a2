"""The inbox, as if other users' changes did not exist."""

from collections.abc import Callable, Collection
from contextlib import AbstractContextManager

from refl.errors import BadInput, NotFound
from refl.recall.user_scope import UserScope
from refl.store.change import Change
from refl.store.inbox import Inbox, Shelf, Wanted, WholeInbox
from refl.store.inbox.interface import Loaded


class UserInbox(Inbox):
    """It has no catalog of its own, so a lookup that is not scoped here fails and cannot leak."""

    def __init__(
        self, whole: WholeInbox, scope: UserScope, approved: Callable[[Collection[str]], set[str]]
    ) -> None:
        """`approved` gives those of some ids that are of approved changes in scope."""
        self._whole, self._scope, self._approved = whole, scope, approved
        self._is_seen: dict[str, bool] = {}  # an id never changes its owner

    def ids(self, shelf: Shelf = "inbox") -> list[str]:
        if shelf == "purged":  # only ids, which have no owner
            return self._whole.ids(shelf)
        return sorted(change.id for change in self.find(Wanted(shelf)))

    def has(self, id: str, shelf: Shelf = "inbox") -> bool:
        return self._whole.has(id, shelf) and (shelf == "purged" or self._sees_id(id, shelf))

    def load(self, id: str, shelf: Shelf = "inbox") -> Change:
        self._require(id, shelf)
        return self._whole.load(id, shelf)

    def load_all(self, shelf: Shelf = "inbox") -> Loaded:
        """A damaged change may be anyone's. `refl pending` tells the person of it."""
        return self.find(Wanted(shelf)), []

    def find(self, wanted: Wanted) -> list[Change]:
        cards = self._whole.catalog.cards(self._narrowed(wanted))
        # What many users taught is proposed for all, and need not be read to be left out.
        sources = {"", *self._approved({card.source for card in cards if card.source})}
        ids = [card.id for card in cards if card.source in sources]
        return list(filter(self._sees, self._whole.load_each(ids, wanted.shelf)[0]))

    def count(self, wanted: Wanted) -> int:
        return self._whole.count(self._narrowed(wanted))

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

    def discard(self, id: str) -> None:
        if self.has(id):
            self._whole.discard(id)

    def erase(self, id: str) -> None:
        if self.has(id):
            self._whole.erase(id)

    def at_once(self) -> AbstractContextManager[object]:
        return self._whole.at_once()

    def _narrowed(self, wanted: Wanted) -> Wanted:
        owners = [o for o in self._scope.owners if wanted.owners is None or o in wanted.owners]
        return wanted._replace(owners=owners)

    def _require(self, id: str, shelf: Shelf) -> None:
        """If it was seen and has just left the shelf, the whole inbox says so."""
        if not self._sees_id(id, shelf):
            raise NotFound(f"No pending change has the id {id!r}", "`refl pending` lists them.")

    def _sees_id(self, id: str, shelf: Shelf) -> bool:
        if id in self._is_seen:
            return self._is_seen[id]
        return any(map(self._sees, self._whole.load_each([id], shelf)[0]))

    def _sees(self, change: Change) -> bool:
        """What is made of other users' entries is in their words, until a person approves it."""
        is_seen = all(map(self._scope.has_path, change.paths))
        is_seen = is_seen and self._approved(change.derived_from) == set(change.derived_from)
        self._is_seen[change.id] = is_seen
        return is_seen
