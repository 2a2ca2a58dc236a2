"""Reading the queue and the log."""

import re
from collections.abc import Sequence
from dataclasses import replace

from refl.errors import BadInput
from refl.formats.memory import folder_for
from refl.notices import notify
from refl.propose import checks, evaluations
from refl.propose.workspace import Workspace
from refl.store import receipts
from refl.store.change import ID_LENGTH, Change
from refl.store.entry_types import TYPES
from refl.store.inbox import SHELVES, Shelf, Wanted
from refl.store.inbox.cards import kinds_of
from refl.store.layout import RECEIPTS
from refl.store.owners import MIXED, owner_of_all

KINDS = ("memory", "skill", "forget", "adopt", "rollback")
_FEW = 200


def pending(workspace: Workspace, user: str | None = None) -> list[Change]:
    """With `user`, at least that user's."""
    changes = _shelved(workspace, "inbox", user)
    changes.sort(key=lambda change: change.support, reverse=True)  # equals stay oldest first
    return [as_pending(workspace, each) for each in changes]


def as_pending(workspace: Workspace, change: Change) -> Change:
    return evaluations.under_policy(workspace, _with_staleness(workspace, change))


def _shelved(workspace: Workspace, shelf: Shelf, user: str | None) -> list[Change]:
    inbox = workspace.whole_inbox
    if user is None:
        changes, damaged = inbox.load_all(shelf)
    else:
        cards = inbox.catalog.cards(Wanted(shelf, owners=[folder_for(user), MIXED]))
        changes, damaged = inbox.load_each([card.id for card in cards], shelf)
    for error in damaged if shelf == "inbox" else ():
        notify(str(error))
    return changes


def narrowed(
    changes: list[Change], user: str | None, kind: str | None, session: str | None
) -> list[Change]:
    if user is not None:
        changes = [c for c in changes if c.paths[0].startswith(f"{folder_for(user)}/")]
    if kind is not None:
        changes = [c for c in changes if kind in kinds_of(c)]
        if not changes:
            require_kind(kind)
    if session is not None:
        changes = [c for c in changes if session in (c.session, *(e.session for e in c.evidence))]
    return changes


def require_kind(kind: str, known: Sequence[str] = (*KINDS, *TYPES)) -> None:
    if kind not in known:
        raise BadInput(f"There is no kind {kind!r}", f"Give one of: {', '.join(known)}.")


def rejected(workspace: Workspace, user: str | None = None) -> list[Change]:
    return [as_rejected(workspace, each) for each in _shelved(workspace, "rejected", user)]


def log(workspace: Workspace, limit: int | None, path: str | None) -> list[Change]:
    ids = workspace.ledger.touching(path) if path else workspace.ledger.ids(limit=limit)
    return approved(workspace, ids[:limit])


def approved(workspace: Workspace, ids: list[str]) -> list[Change]:
    # Named one by one, git can stop reading the history when it has met them all.
    paths = list(map(receipts.path_of, ids)) if len(ids) <= _FEW else [RECEIPTS]
    commits = workspace.git.adding_commits(paths, len(ids)) if ids else {}
    undone_by = workspace.ledger.undone_by if len(ids) <= _FEW else workspace.ledger.undone().get
    changes = []
    for id in ids:
        try:
            change = workspace.ledger.load(id)
        except BadInput as error:
            notify(str(error))
            continue
        changes.append(replace(change, commit=commits.get(f"{id}.json"), reverted_by=undone_by(id)))
    return changes


def show(workspace: Workspace, prefix: str) -> Change:
    """A pending, approved or rejected change."""
    id = workspace.any_id(prefix)
    if id in workspace.ledger:
        commit = workspace.git.adding_commits([receipts.path_of(id)], 1).get(f"{id}.json")
        undone_by = workspace.ledger.undone_by(id)
        return replace(workspace.ledger.load(id), commit=commit, reverted_by=undone_by)
    if not workspace.inbox.has(id):
        return as_rejected(workspace, workspace.inbox.load(id, "rejected"))
    change = _with_staleness(workspace, workspace.inbox.load(id))
    # The file's own warnings are the proposer's word, so they are worked out again.
    try:
        return evaluations.under_policy(workspace, checks.validated(workspace, change))
    except BadInput as error:
        return replace(change, warnings=(f"cannot be approved: {error}", *change.warnings))


def is_of_user(workspace: Workspace, id: str, user: str) -> bool:
    if not re.fullmatch(f"[0-9a-f]{{{ID_LENGTH}}}", id):
        return False
    found = (each for shelf in SHELVES for each in workspace.whole_inbox.load_each([id], shelf)[0])
    if change := next(found, None):
        return owner_of_all(change.paths) == folder_for(user)
    paths = workspace.current_ledger().paths_of([id]).get(id, ())
    return owner_of_all(paths) == folder_for(user)


def _with_staleness(workspace: Workspace, change: Change) -> Change:
    return replace(change, stale=True) if checks.stale_reason(workspace, change) else change


def as_rejected(workspace: Workspace, change: Change) -> Change:
    reason = workspace.inbox.rejection_reason(change.id)
    return replace(change, rejection=reason or "no reason given")
