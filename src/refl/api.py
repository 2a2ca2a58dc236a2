"""`Store`: everything that refl does, from Python.

Each method imports what it needs, so that a quick command does not pay for the others.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from refl.errors import BadInput
from refl.notices import notify
from refl.review import people, places
from refl.review.workspace import Workspace
from refl.store import journal, settings
from refl.store.change import Change
from refl.store.layout import MARKER, Layout, existing_store, personal_store
from refl.text import encodable

if TYPE_CHECKING:
    from refl.formats.transcripts.detect import Source
    from refl.learn.pipeline import Learning
    from refl.recall.query import Hit
    from refl.review.approve import Approvals
    from refl.review.blame import BlameLine
    from refl.review.listing import Status
    from refl.review.rollback import Confirm, Rollback
    from refl.review.staging import Staging
    from refl.store.verify import Verification

AnyPath = str | os.PathLike[str]


class Store:
    """A store of memories and skills. Ids may be shortened to any unique prefix.

    Expected failures raise `refl.ReflError`. Warnings go to the logger `refl`.
    """

    def __init__(self, layout: Layout) -> None:
        """Use `Store.init` or `Store.open`."""
        self._layout = layout

    @classmethod
    def init(cls, path: AnyPath = ".") -> Store:
        """Make a folder a store, and stage the skills that it already has."""
        store = cls(Layout.at(Path(path)))
        for skipped in store.set_up().skipped:
            if skipped.refused:
                notify(f"Not staged: {skipped.reason}")
        return store

    @classmethod
    def open(cls, path: AnyPath | None = None) -> Store:
        """The store at `path`, else $REFL_STORE, else the nearest above, else the personal one."""
        root = existing_store(path)
        layout = Layout.at(root or personal_store())
        if root is None:
            from refl.store.create import create

            create(layout, own_repository=True)
            notify(f"Made your personal store at {layout.root}. `refl init` makes one here.")
        settings.load(layout.root)
        return cls(layout)

    @property
    def root(self) -> Path:
        return self._layout.root

    def set_up(self) -> Staging:
        """What `init` does, returning what it staged. Safe to repeat."""
        from refl.review.adopt import offer_existing
        from refl.review.staging import Staging
        from refl.store.create import create

        is_new = not (self.root / MARKER).exists()
        create(self._layout)
        if not is_new:
            return Staging()
        with self._workspace() as workspace:
            return offer_existing(workspace, people.origin(workspace, "adopt"))

    def status(self) -> Status:
        from refl.review import listing

        with self._workspace() as workspace:
            return listing.status(workspace)

    def settings(self) -> dict[str, Any]:
        return settings.load(self.root)

    def configure(self, key: str, value: str | None) -> None:
        """Change a setting; None restores its default."""
        from refl.store.create import save_setting

        save_setting(self._layout, key, None if value is None else settings.parse(key, value))

    # Proposing

    def record(self, *transcripts: Source, user: str | None = None) -> int:
        """Keep transcripts as unreviewed episodes. Returns the number of new turns."""
        from refl.learn import pipeline

        with self._workspace() as workspace:
            return pipeline.record(workspace, pipeline.read(list(transcripts), _user(user)))

    def learn(
        self,
        *transcripts: Source,
        user: str | None = None,
        author: str | None = None,
        model: str | None = None,
        on_progress: Callable[[int, int], None] = lambda *_: None,
    ) -> Learning:
        """Record transcripts (paths, or data in refl's format) and stage their lessons.

        If `model` fails, the built-in rules word them and the result's `failed` is set.
        """
        from refl.learn import pipeline
        from refl.models.choice import for_reflection

        with self._workspace() as workspace, for_reflection(workspace.settings, model) as backends:
            read = pipeline.read(list(transcripts), _user(user))
            return pipeline.learn(workspace, read, author, backends, on_progress)

    def remember(
        self,
        text: str,
        user: str | None = None,
        *,
        author: str | None = None,
        session: str | None = None,
        quote: str | None = None,
        derived_from: Sequence[str] = (),
    ) -> Staging:
        """Stage a memory: for one user's recall, or shared."""
        from refl.review.memories import remember

        with self._workspace() as workspace:
            origin = people.origin(workspace, "memory", author, session, quote, derived_from)
            return remember(workspace, text, _user(user), origin)

    def propose(
        self,
        folder: AnyPath,
        *,
        name: str | None = None,
        summary: str | None = None,
        author: str | None = None,
        session: str | None = None,
        quote: str | None = None,
        derived_from: Sequence[str] = (),
    ) -> Staging:
        """Stage a folder as the new content of a skill."""
        from refl.review import adopt, skills

        source = Path(folder)
        source = source.parent if source.name == "SKILL.md" and source.is_file() else source
        with self._workspace() as workspace:
            origin = people.origin(
                workspace, "skill", author, session, quote, derived_from, summary
            )
            if source.resolve().is_relative_to(self.root / "skills"):
                return adopt.adopt(workspace, places.resolve(workspace, source), origin)
            return skills.propose(workspace, source, name, origin)

    def forget(
        self, target: str, *, author: str | None = None, session: str | None = None
    ) -> Staging:
        """Stage the removal of a memory (by id or path) or a skill (by name)."""
        from refl.review.forget import forget

        with self._workspace() as workspace:
            return forget(workspace, target, people.origin(workspace, "forget", author, session))

    def adopt(self, path: AnyPath | None = None, *, author: str | None = None) -> Staging:
        """Stage hand edits, one change for each memory or skill."""
        from refl.review.adopt import adopt

        with self._workspace() as workspace:
            place = places.resolve(workspace, path) if path else None
            return adopt(workspace, place, people.origin(workspace, "adopt", author))

    # Reviewing

    def pending(self) -> list[Change]:
        """The changes that await review, oldest first."""
        from refl.review import listing

        with self._workspace() as workspace:
            return listing.pending(workspace)

    def rejected(self) -> list[Change]:
        from refl.review import listing

        with self._workspace() as workspace:
            return listing.rejected(workspace)

    def show(self, id: str) -> Change:
        """A pending, approved or rejected change."""
        from refl.review import listing

        with self._workspace() as workspace:
            return listing.show(workspace, id)

    def diff(self, id: str) -> str:
        """A change as a unified diff, with invisible characters spelled out."""
        from refl.review.diff import diff_text

        return diff_text(self.show(id))

    def approve(self, *ids: str, reviewer: str | None = None, via: str = "python") -> list[Change]:
        """Commit each change. If one is refused, the others still land and its error is raised."""
        result = self.approve_each(ids, reviewer=reviewer, via=via)
        for error in result.failed.values():
            raise error
        return result.approved

    def approve_each(
        self, ids: Sequence[str] | None, *, reviewer: str | None = None, via: str = "python"
    ) -> Approvals:
        """Like `approve`, but refusals are returned. None stands for every pending change."""
        from refl.review.approve import approve

        with self._workspace() as workspace:
            return approve(workspace, ids, reviewer, via)

    def reject(self, *ids: str, reason: str | None = None) -> list[str]:
        """Set changes aside. `learn` does not propose them again; `reopen` brings one back."""
        from refl.scan.secrets import clean

        with self._workspace() as workspace:
            full_ids = list(dict.fromkeys([workspace.pending_id(id) for id in ids]))
            for id in full_ids:
                workspace.inbox.reject(id, clean(reason) if reason else None)
            return full_ids

    def reopen(self, id: str) -> Staging:
        """Make a rejected or rolled-back change pending again."""
        from refl.review.reopen import reopen

        with self._workspace() as workspace:
            return reopen(workspace, id)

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

        with self._workspace() as workspace:
            change = workspace.pending_change(id)
            return edit.edit(workspace, change, text, file, people.author(workspace, editor))

    def refresh(self, id: str) -> Staging:
        """Replace a stale change by one that fits the store as it is now."""
        from refl.review.refresh import refresh

        with self._workspace() as workspace:
            return refresh(workspace, workspace.pending_change(id))

    # History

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

        with self._workspace() as workspace:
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
                return [each for each in listing.log(workspace, None, None) if not each.reverted_by]
            return listing.approved(workspace, undo.select(workspace, id, session, author, to))

    def verify(self) -> Verification:
        """Check every file and receipt against its hash."""
        from refl.store.verify import verify

        with self._workspace():
            return verify(self.root)

    # Using

    def recall(
        self, query: str, k: int = 10, user: str | None = None, episodes: bool = False
    ) -> list[Hit]:
        """Approved memories and skills, best first; with `episodes`, recorded turns too."""
        from refl.recall import episodes as episode_log
        from refl.recall import index

        if k < 1:
            raise BadInput(f"Cannot return {k} results", "Ask for at least 1.")
        with self._workspace() as workspace:
            hits = index.search(self._layout, workspace.ledger, query, k, _user(user))
        if episodes:
            hits += episode_log.search(self._layout, query, k, _user(user))
        return sorted(hits, key=lambda hit: -hit.score)[:k]

    def context(self, query: str | None = None, user: str | None = None, budget: int = 2000) -> str:
        """A prompt block of the approved entries that fit a query, or else the newest."""
        from refl.recall import index
        from refl.recall.context import block

        with self._workspace() as workspace:
            hits = index.search(self._layout, workspace.ledger, query or None, 200, _user(user))
        return block(hits, budget)

    @contextmanager
    def _workspace(self) -> Iterator[Workspace]:
        with Workspace(self._layout) as workspace:
            journal.recover(self._layout)
            yield workspace


def _user(user: str | None) -> str | None:
    if user is not None and not user.strip():
        raise BadInput("The user's name is empty", "Give a name, or leave it out to share.")
    return encodable(user.strip()) if user else None
