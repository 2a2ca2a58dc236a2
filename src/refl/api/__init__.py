"""`Store`: everything that refl does, from Python.

Each method imports what it needs, so that a quick command does not pay for the others.
"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from refl.api.base import AnyPath
from refl.api.connecting import Hosts
from refl.api.guarding import Guarding
from refl.api.history import History
from refl.api.packages import Packages
from refl.api.proposing import Proposing
from refl.api.proving import Proving
from refl.api.reviewing import Reviewing
from refl.api.scanning import Scanning
from refl.api.skills import Skills
from refl.api.using import Using
from refl.notices import notify
from refl.review import people
from refl.store import settings
from refl.store.layout import MARKER, Layout, existing_store, personal_store

if TYPE_CHECKING:
    from refl.review.staging import Staging


class Store(
    Proposing, Skills, Reviewing, Proving, History, Using, Hosts, Scanning, Packages, Guarding
):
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

    def settings(self) -> dict[str, Any]:
        return settings.load(self.root)

    def configure(self, key: str, value: str | None) -> None:
        """Change a setting; None restores its default."""
        from refl.store.create import save_setting

        save_setting(self._layout, key, None if value is None else settings.parse(key, value))
