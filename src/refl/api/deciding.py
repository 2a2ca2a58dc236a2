"""What the methods that only `Store` has share."""

from collections.abc import Iterator
from contextlib import contextmanager

from refl.api.proposer import Proposer
from refl.propose.workspace import Workspace
from refl.store import journal


class Deciding(Proposer):
    @contextmanager
    def _workspace(self) -> Iterator[Workspace]:
        with Workspace(self._layout) as workspace:
            journal.recover(self._layout)
            if journal.owes_exports(self._layout):
                self._export(workspace)
            yield workspace

    @contextmanager
    def _deciding(self) -> Iterator[Workspace]:
        """An approval or an undo reaches every connected agent, even if an error follows it."""
        with self._workspace() as workspace:
            try:
                yield workspace
            finally:
                self._export(workspace)

    def _export(self, workspace: Workspace) -> None:
        from refl.sync.connection import folder_for

        with journal.exporting(self._layout):
            if any(folder_for(self.root).glob("*.json")):
                from refl.sync.run import after_decision

                after_decision(workspace)
