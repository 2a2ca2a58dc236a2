"""Reading the queue, the log and the store's status."""

from dataclasses import dataclass, replace
from typing import Any

from refl.errors import BadInput
from refl.notices import notify
from refl.review import checks
from refl.review.workspace import Workspace
from refl.store import journal, receipts
from refl.store.change import Change
from refl.store.layout import RECEIPTS
from refl.store.paths import is_memory, skill_folder
from refl.store.verify import Problem, hand_edits


@dataclass(frozen=True)
class Status:
    store: str
    memories: int
    skills: int
    approved: int
    pending: int
    stale: int
    oldest_pending: str | None
    problems: list[Problem]

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"problems": [problem.to_json() for problem in self.problems]}


def pending(workspace: Workspace) -> list[Change]:
    changes, damaged = workspace.inbox.load_all()
    for error in damaged:
        notify(str(error))
    return [_with_staleness(workspace, change) for change in changes]


def rejected(workspace: Workspace) -> list[Change]:
    return [_with_rejection(workspace, each) for each in workspace.inbox.load_all("rejected")[0]]


def log(workspace: Workspace, limit: int | None, path: str | None) -> list[Change]:
    ids = workspace.ledger.touching(path) if path else workspace.ledger.ids()
    return approved(workspace, ids[:limit])


def approved(workspace: Workspace, ids: list[str]) -> list[Change]:
    commits, undone = workspace.git.adding_commits(RECEIPTS), workspace.ledger.undone()
    changes = []
    for id in ids:
        try:
            change = workspace.ledger.load(id)
        except BadInput as error:
            notify(str(error))
            continue
        changes.append(
            replace(change, commit=commits.get(f"{id}.json"), reverted_by=undone.get(id))
        )
    return changes


def show(workspace: Workspace, prefix: str) -> Change:
    """A pending, approved or rejected change."""
    id = workspace.any_id(prefix)
    if id in workspace.ledger:
        commit = workspace.git.adding_commits(receipts.path_of(id)).get(f"{id}.json")
        undone_by = workspace.ledger.undone().get(id)
        return replace(workspace.ledger.load(id), commit=commit, reverted_by=undone_by)
    if id not in workspace.inbox.ids():
        return _with_rejection(workspace, workspace.inbox.load(id, "rejected"))
    change = _with_staleness(workspace, workspace.inbox.load(id))
    # The file's own warnings are the proposer's word, so they are worked out again.
    try:
        return checks.validated(workspace, change)
    except BadInput as error:
        return replace(change, warnings=(f"cannot be approved: {error}", *change.warnings))


def status(workspace: Workspace) -> Status:
    states = workspace.ledger.approved()
    changes, damaged = workspace.inbox.load_all()
    merged = workspace.ledger.diverged()
    problems = [each for each in hand_edits(workspace.root, states) if each.path not in merged]
    problems += [
        Problem("diverged", path, f"{path} was changed on two branches. Run `refl adopt {path}`.")
        for path in sorted(merged)
    ]
    inbox = str(workspace.layout.state / "inbox")
    problems += [Problem("damaged-change", inbox, str(error)) for error in damaged]
    if journal.interrupted(workspace.layout):
        problems.append(Problem("interrupted", ".", "An interrupted approval is unfinished."))
    skills = {skill_folder(path, states) for path in states if not is_memory(path)}
    return Status(
        store=str(workspace.root),
        memories=sum(map(is_memory, states)),
        skills=len(skills - {None}),
        approved=len(workspace.ledger.ids()),
        pending=len(changes),
        stale=sum(_with_staleness(workspace, change).stale for change in changes),
        oldest_pending=changes[0].created if changes else None,
        problems=problems,
    )


def _with_staleness(workspace: Workspace, change: Change) -> Change:
    return replace(change, stale=True) if checks.stale_reason(workspace, change) else change


def _with_rejection(workspace: Workspace, change: Change) -> Change:
    reason = workspace.inbox.rejection_reason(change.id)
    return replace(change, rejection=reason or "no reason given")
