"""The methods of `Store` that set up its guards."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from refl.api.base import AnyPath, Base
from refl.store.change import Change

if TYPE_CHECKING:
    from refl.guard.install import Installation


class Guarding(Base):
    def install_hook(self) -> Installation:
        """Have git stop commits that bypass review. A hook that is there keeps running."""
        from refl.guard.install import install

        return install(self.root)

    def sign(
        self,
        allowed_signers: AnyPath | None = None,
        *,
        confirm: Callable[[list[Change]], bool] | None = None,
    ) -> list[str]:
        """Sign the receipts that have no signature, or none by these signers. Returns their ids."""
        from refl.guard.countersign import countersign

        with self._workspace() as workspace:
            file = None if allowed_signers is None else Path(allowed_signers)
            return countersign(workspace, file, confirm)
