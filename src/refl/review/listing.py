"""Reading the queue and the log."""

from dataclasses import replace

from refl.errors import BadInput
from refl.formats.memory import folder_for
from refl.notices import notify
from refl.propose import checks, evaluations
from refl.propose.workspace import Workspace
from refl.store import receipts
from refl.store.change import Change
from refl.store.entry_types import TYPES
from refl.store.layout import RECEIPTS
from refl.store.paths import is_memory

_KINDS = ("memory", "skill", "forget", "adopt", "rollback")
_FEW = 200


def pending(workspace: Workspace) -> list[Change]:
    changes, damaged = workspace.inbox.load_all()
    for error in damaged:
        notify(str(error))
    changes.sort(key=lambda change: change.support, reverse=True)  # equals stay oldest first
    return [
        evaluations.under_policy(workspace, _with_staleness(workspace, each)) for each in changes
    ]


def narrowed(
    changes: list[Change], user: str | None, kind: str | None, session: str | None
) -> list[Change]:
    if user is not None:
        changes = [c for c in changes if c.paths[0].startswith(f"{folder_for(user)}/")]
    if kind is not None:
        changes = [c for c in changes if kind in _kinds_of(c)]
        if not changes and kind not in (*_KINDS, *TYPES):
            raise BadInput(
                f"There is no kind {kind!r}", f"Give one of: {', '.join((*_KINDS, *TYPES))}."
            )
    if session is not None:
        changes = [c for c in changes if session in (c.session, *(e.session for e in c.evidence))]
    return changes


def _kinds_of(change: Change) -> set[str]:
    """An adopted edit is also a change of the memory or the skill that was edited."""
    kinds = {change.kind, change.entry.type} if change.entry else {change.kind}
    if change.kind == "adopt":
        kinds |= {"memory" if is_memory(path) else "skill" for path in change.paths}
    return kinds


def rejected(workspace: Workspace) -> list[Change]:
    return [_with_rejection(workspace, each) for each in workspace.inbox.load_all("rejected")[0]]


def log(workspace: Workspace, limit: int | None, path: str | None) -> list[Change]:
    ids = workspace.ledger.touching(path) if path else workspace.ledger.ids(limit=limit)
    return approved(workspace, ids[:limit])


def approved(workspace: Workspace, ids: list[str]) -> list[Change]:
    # Named one by one, git can stop reading the history when it has met them all.
    paths = list(map(receipts.path_of, ids)) if len(ids) <= _FEW else [RECEIPTS]
    commits = workspace.git.adding_commits(paths, len(ids)) if ids else {}
    undone = workspace.ledger.undone()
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
        commit = workspace.git.adding_commits([receipts.path_of(id)], 1).get(f"{id}.json")
        undone_by = workspace.ledger.undone().get(id)
        return replace(workspace.ledger.load(id), commit=commit, reverted_by=undone_by)
    if not workspace.inbox.has(id):
        return _with_rejection(workspace, workspace.inbox.load(id, "rejected"))
    change = _with_staleness(workspace, workspace.inbox.load(id))
    # The file's own warnings are the proposer's word, so they are worked out again.
    try:
        return evaluations.under_policy(workspace, checks.validated(workspace, change))
    except BadInput as error:
        return replace(change, warnings=(f"cannot be approved: {error}", *change.warnings))


def _with_staleness(workspace: Workspace, change: Change) -> Change:
    return replace(change, stale=True) if checks.stale_reason(workspace, change) else change


def _with_rejection(workspace: Workspace, change: Change) -> Change:
    reason = workspace.inbox.rejection_reason(change.id)
    return replace(change, rejection=reason or "no reason given")
