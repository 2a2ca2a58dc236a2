"""The methods of `Store` that work through the pending changes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from refl.api.base import user_name
from refl.api.deciding import Deciding
from refl.propose import people
from refl.store.change import Change

if TYPE_CHECKING:
    from refl.propose.staging import Staging
    from refl.propose.suggestions import Suggestion
    from refl.propose.workspace import Workspace
    from refl.review.approve import Approvals
    from refl.review.pages import Page
    from refl.review.replay import Replayer
    from refl.review.status import Status


class Reviewing(Deciding):
    def pending(
        self, *, user: str | None = None, kind: str | None = None, session: str | None = None
    ) -> list[Change]:
        """The changes that await review, best supported first. `kind` may be a memory's type."""
        from refl.review import listing

        self._warn_of_unmoved()
        with self._workspace() as workspace:
            return listing.narrowed(listing.pending(workspace, user), user, kind, session)

    def rejected(
        self, *, user: str | None = None, kind: str | None = None, session: str | None = None
    ) -> list[Change]:
        from refl.review import listing

        with self._workspace() as workspace:
            return listing.narrowed(listing.rejected(workspace, user), user, kind, session)

    def changes(
        self,
        state: str = "pending",
        *,
        user: str | None = None,
        kind: str | None = None,
        session: str | None = None,
        words: str | None = None,
        cursor: str | None = None,
        limit: int = 50,
    ) -> Page:
        """A page of the pending, rejected or approved changes. Its `next` is the next `cursor`.

        Each of `words` is part of a change's text, quotes, user or id, in any case; of an approved
        one, part of its summary or id.
        """
        from refl.review import pages

        wanted = pages.Filter(state, user_name(user), kind, session, words)
        with self._workspaces() as workspaces:
            return pages.page(workspaces, wanted, cursor, limit)

    def count(self, state: str = "pending", *, user: str | None = None) -> int:
        """The `total` of `changes`, with none of them read."""
        from refl.review.pages import Filter

        wanted = Filter(state, user_name(user))
        wanted.check()
        with self._workspaces() as workspaces:
            return sum(wanted.list_in(each).count() for each in workspaces)

    def show(self, id: str) -> Change:
        """A pending, approved or rejected change."""
        from refl.review import listing

        with self._workspace() as workspace:
            return listing.show(workspace, id)

    def diff(self, id: str) -> str:
        """A change as a unified diff, with invisible characters spelled out."""
        from refl.review.diff import diff_text

        return diff_text(self.show(id))

    def replayer(self) -> Replayer:
        """Its `of(change)` gives each rule of a change, and what it would have stopped."""
        from refl.review.replay import Replayer

        return Replayer([store._layout for store in self._in_view()], Path.cwd())

    def approve(
        self, *ids: str, reviewer: str | None = None, reason: str | None = None, via: str = "python"
    ) -> list[Change]:
        """Commit each change. If one is refused, the others still land and its error is raised.

        A change with a blocking finding needs a `reason`, which goes into its receipt.
        """
        result = self.approve_each(ids, reviewer=reviewer, reason=reason, via=via)
        for error in result.failed.values():
            raise error
        return result.approved

    def approve_each(
        self,
        ids: Sequence[str] | None,
        *,
        reviewer: str | None = None,
        reason: str | None = None,
        via: str = "python",
        shown: Mapping[str, str] | None = None,
    ) -> Approvals:
        """Like `approve`, but refusals are returned. None stands for every pending change.

        `shown` has, for each of `ids`, the sha256 that the reviewer read. A change with another is
        refused, and so is one that is no longer pending.
        """
        from refl.recall.anchors import approvals
        from refl.review.approve import approve

        with self._deciding() as workspace:
            result = approve(workspace, ids, reviewer, via, reason, shown)
        approvals.note(self._layout, result.approved, Path())
        return result

    def reject(self, *ids: str, reason: str | None = None) -> list[str]:
        """Set changes aside. `learn` does not propose them again; `reopen` brings one back."""
        from refl.review.reject import reject

        with self._deciding() as workspace:
            return reject(workspace, ids, reason)

    def reopen(self, id: str) -> Staging:
        """Make a rejected or rolled-back change pending again."""
        from refl.review.reopen import reopen

        with self._settling() as workspace:
            return reopen(workspace, id)

    def take_back(self, *ids: str, reviewer: str | None = None) -> list[Change]:
        """Roll approved changes back as one commit, and stage each again under a new id."""
        from refl.review.take_back import take_back

        with self._deciding() as workspace:
            return take_back(workspace, list(ids), reviewer)

    def editable(self, id: str, file: str | None = None) -> tuple[str, str]:
        """The path and text that `edit` would replace."""
        from refl.review.edit import editable, settleable

        with self._workspace() as workspace:
            target, text = editable(settleable(workspace, workspace.pending_change(id)), file)
            return target.path, text

    def edit(
        self, id: str, text: str, file: str | None = None, *, editor: str | None = None
    ) -> Staging:
        """Replace a pending change by one with this text for its memory, SKILL.md or `file`."""
        from refl.review import edit

        with self._settling() as workspace:
            change = workspace.pending_change(id)
            return edit.edit(workspace, change, text, file, people.author(workspace, editor))

    def omit_rules(self, id: str, *, editor: str | None = None) -> Staging:
        """Replace a pending change by one that has its lesson and no rule."""
        from refl.propose.enforce import lesson_at, with_other_rules

        with self._settling() as workspace:
            change = lesson_at(workspace, workspace.pending_id(id)).pending
            assert change
            return with_other_rules(workspace, change, None, people.author(workspace, editor))

    def refresh(self, id: str) -> Staging:
        """Replace a stale change by one that fits the store as it is now."""
        from refl.review.refresh import refresh

        with self._settling() as workspace:
            return refresh(workspace, workspace.pending_change(id))

    def suggestions(self, user: str | None = None) -> list[Suggestion]:
        """Lessons too unsure to stage: first those said in most sessions, then by score."""
        from refl.review.take import takeable

        with self._workspace() as workspace:
            return takeable(workspace, user_name(user))

    def take_suggestion(
        self, id: str, text: str | None = None, *, editor: str | None = None
    ) -> Staging:
        """Stage a suggestion, in its own words or as `text`. It still needs approval."""
        from refl.review.take import take

        with self._workspace() as workspace:
            return take(workspace, id, text, people.author(workspace, editor))

    def drop_suggestion(self, id: str) -> Suggestion:
        """Delete a suggestion. It is not offered again."""
        from refl.propose.suggestions import drop

        with self._workspace() as workspace:
            return drop(workspace, id)

    def restore_suggestion(self, suggestion: Suggestion, staged_as: str | None = None) -> None:
        """Undo a drop or a take. `staged_as` is the pending change that the take made."""
        from refl.review.take import restore

        with self._workspace() as workspace:
            restore(workspace, suggestion, staged_as)

    def status(self, *, clear: bool = False) -> Status:
        """The store's size, queue and problems. `clear` first dismisses recorded failures."""
        from refl.review.status import status
        from refl.store import failures

        self._warn_of_unmoved()
        if clear:
            failures.clear(self._layout)
        return self._with_caches(status)

    def _warn_of_unmoved(self) -> None:
        if self._layout.database:
            from refl.moving import warn_of_unmoved

            warn_of_unmoved(self._layout)

    def _owned(self, ids: Sequence[str], user: str) -> list[str]:
        """Those that are whole ids of this user's changes, in any state."""
        from refl.review.listing import is_of_user

        with self._workspaces() as workspaces:
            return [id for id in ids if any(is_of_user(each, id, user) for each in workspaces)]

    @contextmanager
    def _workspaces(self) -> Iterator[list[Workspace]]:
        with ExitStack() as stack:
            yield [stack.enter_context(store._workspace()) for store in self._in_view()]

    @contextmanager
    def _settling(self) -> Iterator[Workspace]:
        from refl.review.reject import settling

        with self._workspace() as workspace, settling(workspace):
            yield workspace
