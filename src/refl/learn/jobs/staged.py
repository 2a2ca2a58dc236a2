"""The changes that a job staged, as they are now. The job keeps only their ids."""

from contextlib import suppress
from typing import Any

from refl.errors import BadInput
from refl.learn.jobs.job import Job
from refl.propose.outcome import Outcomes
from refl.propose.workspace import Workspace
from refl.recall.user_scope import UserScope
from refl.store.change import Change
from refl.store.layout import Layout


def described(layout: Layout, job: Job) -> list[dict[str, Any]]:
    if not (job.learned and job.learned.staged):
        return []
    with Workspace(layout, UserScope(job.user)) as workspace:
        outcomes, found = Outcomes(workspace), []
        for each in job.learned.staged:
            outcome = outcomes.of(each.id)
            change = standing(workspace, outcome.id) if outcome.state != "purged" else None
            summary = change.summary if change else None
            found.append(each._asdict() | {"state": outcome.state, "summary": summary})
        return found


def standing(workspace: Workspace, id: str) -> Change | None:
    """None unless it is pending or was approved."""
    with suppress(BadInput):
        return workspace.inbox.load(id)
    workspace.ledger.sync()  # it may have left the inbox just now
    return workspace.ledger.load(id) if id in workspace.ledger else None
