"""Undoing approved changes, as a new commit.

A group's undo is one change, so that it lands whole and one id takes it back.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from refl.propose import people
from refl.propose.staging import Staging, pending_like, prepare, same_effect, stage
from refl.propose.workspace import Workspace
from refl.review import approve, undo
from refl.store.change import Change

# Shown the undo and the later changes that it was merged with; answers whether to go on.
Confirm = Callable[[Change, list[str]], bool]


@dataclass
class Rollback(Staging):
    """`change` is what was committed; without one, the undo is in `staged` or was declined."""

    change: Change | None = None
    merged_with: list[str] = field(default_factory=list)
    derived: list[Change] = field(default_factory=list)
    others: list["Rollback"] = field(default_factory=list)  # of the same group, in another store

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {
            "change": self.change.to_json() if self.change else None,
            "merged_with": self.merged_with,
            "others": [each.to_json() for each in self.others],
            "derived": [change.to_json() for change in self.derived],
        }


def roll_back(
    workspace: Workspace, ids: list[str], reviewer: str | None, yes: bool, confirm: Confirm | None
) -> Rollback:
    """An exact undo restores reviewed bytes. A merged one is new text, so it needs a yes."""
    reviewer = people.reviewer(workspace, reviewer)
    plan = undo.plan(workspace, ids, reviewer)
    result = Rollback(merged_with=plan.merged_with, derived=undo.derived(workspace, ids))
    if plan.merged_with and not yes and not confirm:
        result += stage(workspace, plan.draft)
        return result
    change = prepare(workspace, plan.draft)
    # Asked before the lock is taken; landing checks that nothing has moved since.
    needs_asking = not yes and (plan.merged_with or len(ids) > 1)
    if needs_asking and confirm and not confirm(change, plan.merged_with):
        return Rollback()
    with approve.writing(workspace):
        same = [each for each in pending_like(workspace, change) if same_effect(each, change)]
        result.change = approve.land(workspace, change, reviewer, "rollback")
        for pending in same:
            workspace.inbox.move(pending.id, "replaced")
    return result
