"""`Store`: everything that refl does, from Python.

Each method imports what it needs, so that a quick command does not pay for the others.
"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Self

from refl.api.base import AnyPath
from refl.api.connecting import Hosts
from refl.api.history import History
from refl.api.proving import Proving
from refl.api.reviewing import Reviewing
from refl.api.supply_chain import SupplyChain
from refl.notices import notify
from refl.store import settings
from refl.store.layout import MARKER, Layout, existing_store, personal_store

if TYPE_CHECKING:
    from refl.propose.staging import Staging


class Store(Reviewing, Proving, History, Hosts, SupplyChain):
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
    def open(cls, path: AnyPath | None = None) -> Self:
        """The store at `path`, else $REFL_STORE, else the nearest above, else the personal one."""
        if existing_store(path) is None:
            from refl.store.create import create

            create(layout := Layout.at(personal_store()), own_repository=True)
            notify(f"Made your personal store at {layout.root}. `refl init` makes one here.")
        return super().open(path)

    def set_up(self) -> Staging:
        """What `init` does, returning what it staged. Safe to repeat."""
        from refl.propose.adopt import offer_existing
        from refl.propose.origin import stated
        from refl.propose.staging import Staging
        from refl.store.create import create

        is_new = not (self.root / MARKER).exists()
        create(self._layout)
        if not is_new:
            return Staging()
        with self._workspace() as workspace:
            return offer_existing(workspace, stated(workspace))

    def configure(self, key: str, value: str | None) -> None:
        """Change a setting; None restores its default."""
        from refl.store.create import save_setting

        save_setting(self._layout, key, None if value is None else settings.parse(key, value))
