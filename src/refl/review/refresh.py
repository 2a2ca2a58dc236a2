"""Carrying a stale change over to the store as it is now, as a new change to review."""

from dataclasses import replace
from os.path import commonpath

from refl.errors import Conflict
from refl.propose import adopt, checks, forget
from refl.propose.following import merged
from refl.propose.merge import Clash
from refl.propose.origin import Origin
from refl.propose.staging import Skipped, Staging, restage
from refl.propose.workspace import Workspace
from refl.review import conflicts, undo
from refl.store.change import Change, Edits, FileChange
from refl.store.paths import skill_folder


def refresh(workspace: Workspace, change: Change) -> Staging:
    if not checks.stale_reason(workspace, change):
        return Staging(skipped=[Skipped(f"{change.id} is not stale", change.id)])
    draft = _redraft(workspace, change)
    if draft is None or not draft.files:
        workspace.inbox.move(change.id, "replaced")
        closed = f"{change.id} has nothing left to change and was closed"
        lost = [each for each in (draft.warnings if draft else ()) if each not in change.warnings]
        return Staging(skipped=[Skipped(", which ".join([closed, *lost]))])
    return restage(workspace, change, draft)


def _redraft(workspace: Workspace, change: Change) -> Change | None:
    base = replace(change, warnings=tuple(w for w in change.warnings if "redacted" in w))
    if change.kind == "adopt":
        origin = Origin(base.author, base.session, base.evidence, base.evaluator, base.derived_from)
        draft = adopt.draft_adoption(workspace, _place(workspace, change), origin)
        return replace(draft, edited_by=change.edited_by) if draft else None
    if change.kind == "rollback":
        if all(map(workspace.ledger.undone_by, change.reverts_all)):
            return None
        ids = [workspace.approved_id(id) for id in change.reverts_all]
        return undo.plan(workspace, ids, change.author).draft
    for path in change.paths:
        checks.require_unedited(workspace, path)
    if change.kind == "forget":
        return base.with_edits(forget.removal(workspace, _place(workspace, change)))
    edits: Edits = {}
    for file in change.files:
        current = workspace.ledger.content(file.path)
        before, after = change.content(file.before), change.content(file.after)
        try:
            result, notes = merged(before, current, after, file.path)
        except Clash as clash:
            culprits = conflicts.culprits(workspace, file.path, _since(workspace, file), clash)
            raise _conflict(workspace, change, file.path, culprits) from None
        base = replace(base, warnings=base.warnings + notes)
        if result != current:
            edits[file.path] = current, result
    draft = base.with_edits(edits)
    if stranded := checks.stranded_files(workspace, draft):
        top = checks.top_of(stranded[0])
        raise _conflict(workspace, change, top, workspace.ledger.heads(f"{top}/SKILL.md"))
    return draft


def _place(workspace: Workspace, change: Change) -> str:
    known = {*change.paths, *workspace.ledger.approved("skills")}
    return skill_folder(change.paths[0], known) or commonpath(change.paths)


def _since(workspace: Workspace, file: FileChange) -> list[str]:
    """The approved changes to a file since it last was as `file.before`."""
    later: list[str] = []
    for id in reversed(workspace.ledger.history(file.path)):
        approved = workspace.ledger.load(id, detail=False)
        if any(each.path == file.path and each.after == file.before for each in approved.files):
            break
        later.insert(0, id)
    return later


def _conflict(workspace: Workspace, change: Change, place: str, culprits: list[str]) -> Conflict:
    return Conflict(
        f"{change.id} conflicts in {place} with {conflicts.describe(workspace, culprits)}",
        f"Nothing was altered. Settle it with `refl edit {change.id}`, or reject it.",
    )
