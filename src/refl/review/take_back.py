"""Undoing a batch of approvals, so that its changes await review again."""

from refl.errors import Conflict
from refl.propose.staging import stage
from refl.propose.workspace import Workspace
from refl.review import rollback, undo
from refl.review.reopen import drafted_again
from refl.store.change import Change


def take_back(workspace: Workspace, ids: list[str], reviewer: str | None) -> list[Change]:
    """One rollback for all. Returns the new pending change for each, in the same order."""
    ids = [undo.select(workspace, id, None, None, None)[0] for id in ids]
    changes = [workspace.ledger.load(id) for id in ids]
    result = rollback.roll_back(workspace, ids[::-1], reviewer, False, lambda _, later: not later)
    if not result.change:
        raise Conflict(
            "Nothing was undone: a later change has edited the same file",
            "`refl rollback --id ID` shows the merged undo.",
        )
    return [stage(workspace, drafted_again(each), pending=()).staged[0] for each in changes]
