"""What the groups of `Store`'s methods share."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from refl.errors import BadInput
from refl.review.workspace import Workspace
from refl.store import journal
from refl.store.layout import Layout
from refl.text import encodable

AnyPath = str | os.PathLike[str]


class Base:
    def __init__(self, layout: Layout) -> None:
        """Use `Store.init` or `Store.open`."""
        self._layout = layout

    @property
    def root(self) -> Path:
        return self._layout.root

    @contextmanager
    def _workspace(self) -> Iterator[Workspace]:
        with Workspace(self._layout) as workspace:
            journal.recover(self._layout)
            yield workspace

    def _tell_hosts(self, workspace: Workspace) -> None:
        """After a decision, so that an approval or an undo reaches every connected agent."""
        from refl.sync.connection import folder_for

        if any(folder_for(self.root).glob("*.json")):
            from refl.sync.run import after_decision

            after_decision(workspace)


def user_name(user: str | None) -> str | None:
    if user is not None and not user.strip():
        raise BadInput("The user's name is empty", "Give a name, or leave it out to share.")
    return encodable(user.strip()) if user else None
