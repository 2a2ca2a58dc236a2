"""The one place where a change is approved."""

from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from refl.errors import BadInput, Blocked, Conflict, ReflError
from refl.notices import notify
from refl.propose import checks, evaluations, people
from refl.propose.staging import redact_edits
from refl.propose.workspace import Workspace
from refl.review import undo
from refl.review.groups import independent_groups
from refl.secrets import redact
from refl.store import journal, receipts, signatures
from refl.store.change import Approval, Change, now
from refl.store.commit_message import commit_message
from refl.store.files import Content
from refl.store.layout import CONTENT_FOLDERS, MARKER, RECEIPTS
from refl.store.paths import folded
from refl.text import one_line


@dataclass
class Approvals:
    approved: list[Change] = field(default_factory=list)
    failed: dict[str, ReflError] = field(default_factory=dict)

    def to_json(self) -> dict[str, Any]:
        return {
            "approved": [change.to_json() for change in self.approved],
            "failed": [{"id": id, "reason": str(error)} for id, error in self.failed.items()],
        }


@contextmanager
def writing(workspace: Workspace) -> Iterator[None]:
    with journal.locked(workspace.layout):
        workspace.git.require_idle()
        if workspace.git.branch() is None:
            notify(
                "HEAD is detached: what lands now is on no branch. `git switch -c NAME` keeps it."
            )
        workspace.ledger.sync()
        yield


def approve(
    workspace: Workspace,
    prefixes: Sequence[str] | None,
    reviewer: str | None,
    via: str,
    reason: str | None = None,
    shown: Mapping[str, str] | None = None,
) -> Approvals:
    """Land the changes as one commit. One that is refused does not stop the others.

    `shown` has the sha256 that the reviewer read, for each of `prefixes`.
    """
    reviewer, result = people.reviewer(workspace, reviewer), Approvals()
    reason = one_line(redact(reason or "")) or None
    with writing(workspace):
        if shown is None:
            changes = _pending(workspace, prefixes, result.failed)
        else:
            changes = _as_shown(workspace, prefixes or (), shown, result.failed)
        uncommitted, batch = _uncommitted(workspace, changes), journal.Batch(workspace.layout)
        for group in independent_groups(changes):
            approved = []
            for change in group:
                with _noting_refusal(result.failed, [change]):
                    _distrust(workspace, change)
                    approved.append(
                        _approved(workspace, change, uncommitted, reviewer, via, reason)
                    )
            # The next group is checked against the store as this one leaves it.
            with _noting_refusal(result.failed, approved):
                _write(workspace, batch, approved)
        result.approved = _commit(workspace, batch)
    return result


def approve_onto_branch(
    workspace: Workspace,
    changes: Sequence[Change],
    branch: str,
    reviewer: str | None,
    via: str,
    reason: str | None = None,
) -> list[Change]:
    """Commit prepared changes that only add files on another branch: all of them, or none.

    They are in no inbox. One move of the branch lands them, so no journal is needed.
    """
    reviewer, git = people.reviewer(workspace, reviewer), workspace.git
    reason = one_line(redact(reason or "")) or None
    if not changes:
        return []
    with journal.locked(workspace.layout):
        git.require_free_branch(branch)
        workspace.ledger.sync()
        for change in changes:
            _distrust(workspace, change)
        approved = [_approved(workspace, each, (), reviewer, via, reason) for each in changes]
        _require_room_on(workspace, branch, approved)
        contents = {path: new for each in approved for path, (_, new) in each.edits().items()}
        contents |= {p: Content(data) for p, data in _receipt_files(workspace, approved).items()}
        commit = git.commit_to_branch(branch, contents, commit_message(approved))
    return [replace(change, commit=commit) for change in approved]


def land(
    workspace: Workspace, change: Change, reviewer: str, via: str, reason: str | None = None
) -> Change:
    """Commit exactly this change. Call it inside `writing`."""
    batch, uncommitted = journal.Batch(workspace.layout), _uncommitted(workspace, [change])
    _write(workspace, batch, [_approved(workspace, change, uncommitted, reviewer, via, reason)])
    return _commit(workspace, batch)[0]


def _pending(
    workspace: Workspace, prefixes: Sequence[str] | None, failed: dict[str, ReflError]
) -> list[Change]:
    """The changes that can be read. Each damaged one is noted as a failure."""
    if prefixes is None:
        loaded = {change.id: change for change in workspace.inbox.load_all()[0]}
        ids = [*loaded, *workspace.inbox.ids()]
    else:
        loaded, ids = {}, [workspace.pending_id(prefix) for prefix in prefixes]
    for id in ids:
        try:
            loaded[id] = loaded.get(id) or workspace.inbox.load(id)
        except BadInput as error:
            failed[id] = error
    return list(loaded.values())


def _as_shown(
    workspace: Workspace,
    prefixes: Sequence[str],
    shown: Mapping[str, str],
    failed: dict[str, ReflError],
) -> list[Change]:
    """Others may be deciding too, so one that is no longer pending fails alone."""
    found = {}
    for prefix in prefixes:
        try:
            change = workspace.pending_change(prefix)
            if change.sha256 != shown.get(prefix):
                raise Conflict(
                    f"{change.id} is not what was read: its sha256 is another", "Read it again."
                )
            found[change.id] = change
        except (BadInput, Conflict) as error:
            failed[prefix] = error
    return list(found.values())


@contextmanager
def _noting_refusal(failed: dict[str, ReflError], changes: Sequence[Change]) -> Iterator[None]:
    try:
        yield
    except (BadInput, Blocked, Conflict) as error:
        failed.update((change.id, error) for change in changes)


def _write(workspace: Workspace, batch: journal.Batch, changes: Sequence[Change]) -> None:
    if changes:
        batch.write(changes, _receipt_files(workspace, changes))
        workspace.ledger.sync()


def _commit(workspace: Workspace, batch: journal.Batch) -> list[Change]:
    if not batch.changes:
        return []
    commit = batch.commit()
    for change in batch.changes:
        evaluations.discard(workspace, change)
    return [replace(change, commit=commit) for change in batch.changes]


def _approved(
    workspace: Workspace,
    change: Change,
    uncommitted: Container[str],
    reviewer: str,
    via: str,
    reason: str | None,
) -> Change:
    """The change with its approval, if it passes every check. Nothing is written."""
    if stale := checks.stale_reason(workspace, change):
        raise stale
    previous = {path: workspace.ledger.heads(path) for path in change.paths}
    if missing := [id for ids in previous.values() for id in ids if id in uncommitted]:
        path = receipts.path_of(min(missing))
        raise Conflict(f"{path} is not committed yet", "Commit it, then try again.")
    change = evaluations.under_policy(workspace, checks.validated(workspace, change))
    if (blockers := change.blockers) and not reason:
        more = f" (and {len(blockers) - 1} more)" if len(blockers) > 1 else ""
        raise Blocked(
            f"{change.id} was not approved: {blockers[0]}{more}",
            f"Edit or reject it, or say why it is safe: `refl approve {change.id} --reason TEXT`.",
        )
    return replace(change, approval=Approval(reviewer, via, now(), previous), reason=reason)


def _receipt_files(workspace: Workspace, changes: Sequence[Change]) -> dict[str, bytes]:
    """Receipts, their detail files and their signatures, by path."""
    rendered = {path: data for each in changes for path, data in receipts.render(each).items()}
    key = workspace.settings.get("signing_key")
    if not key:
        return rendered
    by_id = {each.id: rendered[receipts.path_of(each.id)] for each in changes}
    try:
        return signatures.sign(key, workspace.settings["id"], by_id) | rendered
    except ReflError as error:
        if not all(each.reverts for each in changes):
            raise
        # A key that is not at hand must not keep a bad change in force.
        notify(f"{error.problem}. The rollback is unsigned: run `refl verify --sign` later.")
        return rendered


def _require_room_on(workspace: Workspace, branch: str, changes: Sequence[Change]) -> None:
    """The other checks saw the work tree, and the branch may hold something else."""
    tip = workspace.git.resolve(f"refs/heads/{branch}") or workspace.git.resolve("HEAD")
    there = workspace.git.tree(tip, MARKER, RECEIPTS, *CONTENT_FOLDERS) if tip else {}
    new_branch = "Name a new branch."
    if MARKER not in there:
        raise Conflict(
            f"The branch {branch} has no {MARKER}", "Commit the store, and name a new branch."
        )
    taken = {folded(path) for path in there}
    for change in changes:
        for file in change.files:
            if file.before or not file.after:
                raise BadInput(
                    f"{change.id} alters {file.path}, and only new files can go onto a branch",
                    f"Run `git switch {branch}`, and approve it there.",
                )
            if folded(file.path) in taken:
                raise Conflict(f"The branch {branch} already has {file.path}", new_branch)
            if any(receipts.path_of(id) not in there for id in workspace.ledger.heads(file.path)):
                raise Conflict(f"The branch {branch} lacks the past of {file.path}", new_branch)
            taken.add(folded(file.path))


def _uncommitted(workspace: Workspace, changes: Sequence[Change]) -> set[str]:
    """The receipts that these would follow, and that only the disk has: `git merge --squash`."""
    heads = (id for each in changes for path in each.paths for id in workspace.ledger.heads(path))
    wanted = {receipts.path_of(id): id for id in heads}
    committed = workspace.git.tree("HEAD", *wanted) if wanted else {}
    return {id for path, id in wanted.items() if path not in committed}


def _distrust(workspace: Workspace, change: Change) -> None:
    """Anyone who can propose can write an inbox file, so what staging ensures is checked again."""
    reject = f"Run `refl reject {change.id}`."
    if change.id in workspace.ledger:
        raise BadInput(f"{change.id} is already approved", reject)
    if change.kind == "rollback":
        ids = [workspace.approved_id(id) for id in change.reverts_all]
        if not ids or undo.plan(workspace, ids, change.author).draft.files != change.files:
            raise Conflict(
                f"{change.id} is stale: it is no longer the undo that it claims to be",
                f"Run `refl refresh {change.id}` and review the result.",
            )
        return
    if secrets := redact_edits(change.edits())[1]:
        place = secrets[0].partition(": ")[0]
        raise BadInput(f"{change.id} has a secret at {place}", f"Run `refl edit {change.id}`.")
