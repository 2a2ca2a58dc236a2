"""`Store`: everything that refl does, from Python.

Each method imports what it needs, so that a quick command does not pay for the others.
"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self

from refl.api.base import AnyPath, user_name
from refl.api.connecting import Hosts
from refl.api.history import History
from refl.api.proving import Proving
from refl.api.recorded import Records
from refl.api.reporting import Reporting
from refl.api.reviewing import Reviewing
from refl.api.supply_chain import SupplyChain
from refl.api.upstream import Upstream
from refl.notices import notify
from refl.propose.workspace import Workspace
from refl.store import settings
from refl.store.layout import MARKER, Layout, existing_store, personal_store
from refl.store.paths import SKILL_FILE
from refl.store.work_trees import GATHERED

if TYPE_CHECKING:
    from refl.api.user_reviewer import UserReviewer
    from refl.propose.staging import Staging
    from refl.review.status import Status


class Store(Reviewing, Proving, History, Hosts, SupplyChain, Reporting, Records, Upstream):
    """A store of memories and skills. Ids may be shortened to any unique prefix.

    Expected failures raise `refl.ReflError`. Warnings go to the logger `refl`.
    """

    @classmethod
    def init(cls, path: AnyPath = ".") -> Store:
        """Make a folder a store, and stage the skills that it already has."""
        store = cls(Layout.at(Path(path)))
        for skipped in store.set_up().skipped:
            if skipped.refused:
                notify(f"Not staged: {skipped.reason}")
        return store

    @classmethod
    def open(cls, path: AnyPath | None = None, *, database: str | None = None) -> Self:
        """The store at `path`, else $REFL_STORE, else the nearest above, else the personal one.

        `database` is the URL of the PostgreSQL that holds its state; by default $REFL_DATABASE.
        """
        if existing_store(path) is None:
            from refl.store.personal import make_personal

            make_personal(Layout.at(personal_store()))
        opened = super().open(path, database=database)
        opened._merge_work_trees()
        return opened

    def set_up(self, *, in_project: bool | None = None, known_as: Sequence[str] = ()) -> Staging:
        """What `init` does, returning what it staged. Safe to repeat.

        `in_project` says whether the store serves only the project around it. By default it does
        if its repository was there before it. `known_as` are other names of that project.
        """
        from refl.propose.adopt import offer_existing
        from refl.propose.origin import stated
        from refl.propose.staging import Staging
        from refl.store.create import create

        is_new = not (self.root / MARKER).exists()
        plan = create(self._layout, in_project=in_project, known_as=known_as)
        is_only_code = plan.taken and not any(self.root.glob(f"skills/*/{SKILL_FILE}"))
        if not is_new or is_only_code:
            return Staging()
        with self._workspace() as workspace:
            return offer_existing(workspace, stated(workspace))

    def reviewer_for(self, user: str) -> UserReviewer:
        """A reviewer who sees and decides this user's own changes, and no others."""
        from refl.api.user_reviewer import UserReviewer

        return UserReviewer(self, user_name(user) or "")

    def migrate(self) -> dict[str, int]:
        """Move local state into the database that this was opened with. Gives how much, by kind."""
        from refl.moving import move

        with self._workspace() as workspace:
            return move(workspace)

    def configure(self, key: str, value: str | None) -> None:
        """Change a setting; None restores its default."""
        from refl.store.create import save_setting

        save_setting(self._layout, key, None if value is None else settings.parse(key, value))

    def status(self, *, clear: bool = False) -> Status:
        """The store's size, queue and problems. `clear` first dismisses recorded failures.

        It warns of entries that are not served in the current folder's project.
        """
        from refl.recall import other_projects
        from refl.recall.query import View

        report, view = super().status(clear=clear), View(self.root, None, Path.cwd())
        with Workspace(self._layout) as workspace, workspace.entries() as entries:
            if counts := other_projects.left_out(entries, view):
                notify(other_projects.explained(counts, view))
        return report

    def _merge_work_trees(self) -> None:
        self._layout.claim_state(None)
        if any(self._layout.state.glob(f"{GATHERED}/*")):
            from refl.sync.work_trees import merge_gathered

            with Workspace(self._layout._replace(database=None)) as workspace:
                merge_gathered(workspace)
