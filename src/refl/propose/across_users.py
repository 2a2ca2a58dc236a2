"""Admission for what several users taught. It looks up like lessons, and loads no others."""

from collections.abc import Iterator
from contextlib import contextmanager

from refl.propose.admission import Admission
from refl.propose.known import Fate, Item, Known
from refl.propose.workspace import Workspace
from refl.recall.index import ApprovedEntries
from refl.recall.user_scope import UserScope
from refl.store.change import Change
from refl.store.entry import Entry
from refl.store.inbox import Shelf, Wanted
from refl.store.owners import EVERYONE

_MOST_OF_USERS, _MOST_SHARED = 16, 8
_FATES: dict[Shelf, Fate] = {"inbox": "pending", "rejected": "rejected"}


@contextmanager
def admission_across_users(workspace: Workspace) -> Iterator[Admission]:
    """`workspace` sees all users' things. Only shared drafts may be staged through this."""
    with workspace.entries() as approved, workspace.entries(UserScope(None)) as shared:
        yield Admission(workspace, _KnownOnDemand(workspace, approved, shared), dry_run=False)


class _KnownOnDemand(Known):
    """`pending` and `entries` have only what was looked up so far."""

    def __init__(
        self, workspace: Workspace, approved: ApprovedEntries, shared: ApprovedEntries
    ) -> None:
        self._inbox, self._shared = workspace.whole_inbox, shared
        super().__init__(workspace.ledger, approved, workspace.ledger.undone([EVERYONE]))

    def with_keys(self, keys: tuple[str, ...]) -> Iterator[Item]:
        for shelf in _FATES:
            for key in keys:
                self._add_new(self._inbox.find(Wanted(shelf, link=("lesson", key))), shelf)
        self._ledger.sync()  # one may have been approved just now
        return super().with_keys(keys)

    def near(self, text: str) -> list[tuple[Item, Entry]]:
        """Shared ones are looked for apart, since many users' like lessons would hide them."""
        found = self._in_force(self._shared.near(text, _MOST_SHARED))
        for shelf in _FATES:
            found += self._nearest(text, shelf, _MOST_SHARED, is_shared=True)
        found += [item for item, _ in super().near(text)]
        found += self._nearest(text, "inbox", _MOST_OF_USERS, is_shared=False)
        return [(item, item.entry) for item in dict.fromkeys(found) if item.entry]

    def _nearest(self, text: str, shelf: Shelf, k: int, *, is_shared: bool) -> list[Item]:
        ids = self._inbox.catalog.nearest(text, shelf, k, is_shared=is_shared)
        unread = [id for id in ids if not self.get(id)]
        self._add_new(self._inbox.load_each(unread, shelf)[0], shelf)
        return list(filter(None, map(self.get, ids)))

    def _add_new(self, changes: list[Change], shelf: Shelf) -> None:
        for change in changes:
            if not self.get(change.id):
                self.add(change, _FATES[shelf])
