"""An open store: the parts that every step of a review works with."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import AbstractContextManager, ExitStack, closing
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from refl.errors import BadInput, NotFound, WrongState
from refl.store import database_mark, settings
from refl.store.change import ID_LENGTH, Change
from refl.store.checkout import Checkout
from refl.store.git import Git
from refl.store.inbox import Inbox, Shelf, Wanted, WholeInbox, inbox_of
from refl.store.layout import Layout
from refl.store.ledger import Ledger
from refl.store.repository import common_dir, find_repository
from refl.text import encodable

if TYPE_CHECKING:
    from refl.recall.index import ApprovedEntries
    from refl.recall.user_scope import UserScope


class Workspace(ExitStack):
    """Made for one operation, so that it sees the store as it is now.

    With a `scope`, its inbox, ledger and entries hold only shared things and one user's.
    """

    def __init__(self, layout: Layout, scope: UserScope | None = None) -> None:
        super().__init__()
        self.layout, self.scope = layout, scope
        self.root = layout.root
        self.settings: dict[str, Any] = settings.load(layout.root)
        layout.claim_state(self.settings["id"])
        self.git = Git(layout.root)

    def as_user(self, user: str | None) -> Workspace:
        """For work on a named user's things, at a cost that other users' do not add to."""
        if user is None or self.scope:
            return self
        from refl.recall.user_scope import UserScope

        return self.enter_context(Workspace(self.layout, UserScope(user)))

    @cached_property
    def inbox(self) -> Inbox:
        if not self.scope:
            return self._whole_inbox
        from refl.propose.user_inbox import UserInbox

        return UserInbox(self._whole_inbox, self.scope, self._approved_among)

    @property
    def whole_inbox(self) -> WholeInbox:
        assert not self.scope, "only who decides sees every user's changes"
        return self._whole_inbox

    @cached_property
    def _whole_inbox(self) -> WholeInbox:
        database_mark.warn_if_missed(self.layout)
        return self.enter_context(closing(inbox_of(self.layout)))

    def _approved_among(self, ids: Collection[str]) -> set[str]:
        return set(self.ledger.paths_of(ids)) if ids else set()

    @cached_property
    def ledger(self) -> Ledger:
        if not self.scope:
            return self._whole_ledger
        from refl.propose.user_ledger import UserLedger

        return UserLedger(self._whole_ledger, self.scope)

    def current_ledger(self) -> Ledger:
        """With what has been approved since it was first used."""
        if "_whole_ledger" in vars(self):
            self._whole_ledger.sync()
        return self.ledger

    @cached_property
    def _whole_ledger(self) -> Ledger:
        return self.enter_context(closing(Ledger(self.layout)))

    def entries(self, scope: UserScope | None = None) -> AbstractContextManager[ApprovedEntries]:
        """`scope` narrows a workspace that has none."""
        from refl.recall.user_entries import entries_in

        return entries_in(self.layout, self._whole_ledger, self.scope or scope)

    def sees(self, path: str) -> bool:
        return not self.scope or self.scope.has_path(path)

    def require_user(self, user: str | None) -> None:
        if self.scope:
            self.scope.require_user(user)

    @cached_property
    def checkout(self) -> Checkout:
        return Checkout(self.root, self.git)

    @cached_property
    def own_folder(self) -> Path | None:
        """In the git directory, where whoever may only propose cannot write."""
        repository = find_repository(self.root)
        return common_dir(repository[1]) / "refl" if repository else None

    @cached_property
    def evaluated(self) -> set[str]:
        """The digests of the changes that have a result, listed once for a whole queue."""
        found = self.own_folder.glob("evaluations/*.json") if self.own_folder else ()
        return {file.stem for file in found}

    def shelved_ids(self, prefix: str, shelf: Shelf = "inbox") -> list[str]:
        """Those that `prefix` may mean. A whole id spares listing the shelf."""
        id = prefix.strip().lower()
        if id.isascii() and id.isalnum() and len(id) == ID_LENGTH:
            return [id] if self.inbox.has(id, shelf) else []
        return self.inbox.ids(shelf)

    def pending_id(self, prefix: str) -> str:
        id = matching_id(prefix, self.shelved_ids(prefix))
        return id or self._explain_missing(prefix, "pending", "`refl pending` lists them.")

    def pending_change(self, prefix: str) -> Change:
        return self.inbox.load(self.pending_id(prefix))

    def approved_id(self, prefix: str) -> str:
        id = matching_id(prefix, self._approved_ids(prefix))
        return id or self._explain_missing(prefix, "approved", "`refl log` lists them.")

    def any_id(self, prefix: str) -> str:
        known = self.shelved_ids(prefix) + self.shelved_ids(prefix, "rejected")
        known += self._approved_ids(prefix)
        id, hint = matching_id(prefix, known), "`refl pending` and `refl log` list them."
        return id or self._explain_missing(prefix, "pending or approved", hint)

    def _approved_ids(self, prefix: str) -> list[str]:
        start = encodable(prefix).strip().lower()
        # It may have been approved since this looked for it in the inbox.
        return (self.ledger.ids(start) or self.current_ledger().ids(start)) if start else []

    def _explain_missing(self, prefix: str, wanted: str, hint: str) -> NoReturn:
        if id := matching_id(prefix, self.shelved_ids(prefix)):
            raise WrongState(f"{id} is still pending", f"Approve it, or run `refl reject {id}`.")
        if id := matching_id(prefix, self._approved_ids(prefix)):
            undo = f"Undo it with `refl rollback --id {id}`."
            raise WrongState(f"{id} is already approved", undo)
        if id := matching_id(prefix, self.shelved_ids(prefix, "rejected")):
            raise WrongState(f"{id} was rejected", f"Bring it back with `refl reopen {id}`.")
        if id := matching_id(prefix, self.shelved_ids(prefix, "replaced")):
            newer = self.inbox.find(Wanted(link=("replaces", id)))
            raise WrongState(
                f"{id} was replaced by an edit or a refresh",
                f"Review `refl diff {newer[0].id}`."
                if newer
                else "See `refl pending` and `refl log`.",
            )
        raise NotFound(f"No {wanted} change has the id {prefix!r}", hint)


def matching_id(prefix: str, ids: list[str]) -> str | None:
    prefix = prefix.strip()
    if prefix in ids:
        return prefix
    matches = sorted({id for id in ids if prefix and id.startswith(prefix.lower())})
    if len(matches) > 1:
        shown = ", ".join(matches[:6]) + (", …" if len(matches) > 6 else "")
        raise BadInput(f"The id {prefix!r} is ambiguous: it matches {shown}", "Type more of it.")
    return matches[0] if matches else None
