"""What became of a proposal, followed through edits and refreshes."""

from dataclasses import dataclass
from typing import Any, Literal

from refl.propose.workspace import Workspace
from refl.store.inbox import SHELVES, Wanted

State = Literal["pending", "approved", "rolled back", "rejected", "closed", "purged", "unknown"]


@dataclass(frozen=True)
class Outcome:
    id: str  # of its newest version
    state: State
    reason: str | None = None  # for a rejection

    @property
    def is_decided(self) -> bool:
        return self.state not in ("pending", "unknown")

    def to_json(self) -> dict[str, Any]:
        return vars(self)


class Outcomes:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def of(self, id: str) -> Outcome:
        inbox, ledger = self._workspace.inbox, self._workspace.ledger
        while inbox.has(id, "replaced") and (newer := self._successor(id)):
            id = newer
        if inbox.has(id):
            return Outcome(id, "pending")
        if inbox.has(id, "purged"):
            return Outcome(id, "purged")
        if id in ledger:
            return Outcome(id, "rolled back" if ledger.undone_by(id) else "approved")
        if inbox.has(id, "rejected"):
            return Outcome(id, "rejected", inbox.rejection_reason(id))
        return Outcome(id, "closed" if inbox.has(id, "replaced") else "unknown")

    def _successor(self, id: str) -> str | None:
        for shelf in SHELVES:
            if found := self._workspace.inbox.find(Wanted(shelf, link=("replaces", id))):
                return found[-1].id
        return next(iter(self._workspace.ledger.linked("replaces", id)), None)
