"""The methods of `Store` that trace and undo approved changes."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from refl.api.base import AnyPath, user_name
from refl.api.deciding import Deciding
from refl.propose import places
from refl.propose.workspace import Workspace
from refl.store.change import Change

if TYPE_CHECKING:
    from refl.erase.purge import Purge
    from refl.review.blame import BlameLine
    from refl.review.rollback import Confirm, Rollback
    from refl.store.verify import Verification


class History(Deciding):
    def log(self, limit: int | None = None, path: AnyPath | None = None) -> list[Change]:
        """Approved changes, newest first."""
        from refl.review import listing

        with self._workspace() as workspace:
            return listing.log(workspace, limit, places.resolve(workspace, path) if path else None)

    def blame(self, path: AnyPath) -> list[BlameLine]:
        """The source of each line of a file, a skill's SKILL.md, or a memory named by id."""
        from refl.review.blame import blame

        with self._workspace() as workspace:
            place = places.resolve(workspace, path)
            return blame(workspace, place)

    def rollback(
        self,
        id: str | None = None,
        *,
        session: str | None = None,
        author: str | None = None,
        to: str | None = None,
        yes: bool = False,
        reviewer: str | None = None,
        confirm: Confirm | None = None,
    ) -> Rollback:
        """Undo a change, or a group, as one new commit.

        An undo that had to be merged with later changes is only staged, unless `yes` is set
        or `confirm` agrees to it.
        """
        from refl.review import rollback, undo

        with self._deciding() as workspace:
            ids = undo.select(workspace, id, session, author, to)
            return rollback.roll_back(workspace, ids, reviewer, yes, confirm)

    def rollback_candidates(
        self,
        id: str | None = None,
        *,
        session: str | None = None,
        author: str | None = None,
        to: str | None = None,
    ) -> list[Change]:
        """What `rollback` would undo; with no selector, every change in force."""
        from refl.review import listing, undo

        with self._workspace() as workspace:
            if (id, session, author, to) == (None,) * 4:
                changes = listing.log(workspace, None, None)
                return [each for each in changes if each.files and not each.reverted_by]
            return listing.approved(workspace, undo.select(workspace, id, session, author, to))

    def purge(
        self,
        target: str | None = None,
        *,
        session: str | None = None,
        user: str | None = None,
        reviewer: str | None = None,
        confirm: Callable[[Purge], bool] = lambda _: True,
    ) -> Purge:
        """Erase a memory, a skill, a session or a user from all but git's history, for good.

        With both a session and a user, only that user's part of the session goes.
        `confirm` is shown what will go, and nothing does unless it returns True.
        """
        from refl.erase.purge import purge

        with self._workspace() as workspace:
            result = purge(workspace, (target, session, user_name(user)), reviewer, confirm)
        if not result.applied:
            return result
        with Workspace(self._layout) as workspace:  # a new one, since the caches were dropped
            self._export(workspace)
        return result

    def verify(
        self, *, base: str | None = None, allowed_signers: AnyPath | None = None
    ) -> Verification:
        """Check every file and receipt against its hash.

        Receipts may only have been added since `base`, and each must be signed by one of
        `allowed_signers`. With both, a list that git tracks is read from the base.
        """
        from refl.githook.audit import audit

        with self._workspace() as workspace:
            return audit(
                workspace, base, None if allowed_signers is None else Path(allowed_signers)
            )
