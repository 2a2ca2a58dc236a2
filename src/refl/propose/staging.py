"""Putting changes in the inbox. Every proposal passes through here."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Self

from refl.errors import BadInput, WrongState
from refl.propose import checks
from refl.propose.merge import hunks
from refl.propose.workspace import Workspace
from refl.secrets import redact, redaction
from refl.store import limits
from refl.store.change import Change, Edits
from refl.store.files import Content, sha256
from refl.store.inbox import Wanted
from refl.store.owners import EVERYONE, owner_of_all
from refl.store.paths import is_memory
from refl.text import as_text, one_line, split_lines


@dataclass(frozen=True)
class Skipped:
    reason: str
    id: str | None = None  # the existing change that made this one unnecessary
    refused: bool = False


@dataclass
class Staging:
    staged: list[Change] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)

    def __add__(self, other: "Staging") -> "Staging":
        return Staging(self.staged + other.staged, self.skipped + other.skipped)

    def __iadd__(self, other: "Staging") -> Self:
        self.staged += other.staged
        self.skipped += other.skipped
        return self

    def to_json(self) -> dict[str, Any]:
        return {
            "staged": [change.to_json() for change in self.staged],
            "skipped": [vars(each) for each in self.skipped],
        }


def prepare(workspace: Workspace, draft: Change) -> Change:
    """Give a draft its id and warnings. Its own warnings are kept as notes from the proposer."""
    change = replace(
        draft,
        summary=one_line(redact(draft.summary), 200),
        store=workspace.root,
        staged_from=draft.staged_from or workspace.layout.opened_from,
    )
    return checks.validated(workspace, change.sealed())


def same_effect(one: Change, other: Change) -> bool:
    return (one.files, one.reverts_all) == (other.files, other.reverts_all)


def pending_like(workspace: Workspace, change: Change) -> list[Change]:
    """Among them is every pending change with the same effect."""
    return workspace.inbox.find(Wanted(link=("path", change.paths[0]))) if change.files else []


def stage(workspace: Workspace, draft: Change, pending: Iterable[Change] | None = None) -> Staging:
    """Stage a draft, unless one of the `pending` changes already does the same."""
    change = prepare(workspace, draft)
    for other in pending_like(workspace, change) if pending is None else pending:
        if same_effect(other, change):
            return Staging(skipped=[Skipped(f"already pending as {other.id}", other.id)])
    if not (change.replaces or change.reverts):
        change = replace(change, proposer_tag=_proposer_tag(workspace, change))
        _require_room(workspace, change)
    workspace.inbox.add(change)
    return Staging([replace(change, stale=checks.stale_reason(workspace, change) is not None)])


def _proposer_tag(workspace: Workspace, change: Change) -> str | None:
    """Too short to tell who it was, since a shared change outlasts a purge of that user."""
    user = workspace.scope.user if workspace.scope else None
    return sha256(user.encode())[:4] if user and owner_of_all(change.paths) == EVERYONE else None


def _require_room(workspace: Workspace, change: Change) -> None:
    """A user who fills their own queue, or their part of the shared one, stops nobody else."""
    owner = owner_of_all(change.paths)
    whose = "all users" if owner == EVERYONE else "this user"
    queues = {f"changes for {whose}": (Wanted(owners=[owner]), limits.QUEUE)}
    if tag := change.proposer_tag:
        part = Wanted(link=("proposer", tag))
        queues["shared changes from this user"] = part, limits.SHARED_OF_A_USER
    for what, (wanted, most) in queues.items():
        if workspace.inbox.count(wanted) >= most:
            raise BadInput(
                f"{most:,} {what} are pending, which is the limit",
                "Review some, or set a batch aside with `refl reject --all --session ID`.",
            )


def restage(
    workspace: Workspace, old: Change, draft: Change, pending: Iterable[Change] | None = None
) -> Staging:
    """Replace a pending change by a new version of it."""
    with workspace.inbox.at_once():
        result = stage(workspace, replace(draft, replaces=old.id), pending)
        try:
            if all(each.id != old.id for each in result.skipped):
                workspace.inbox.move(old.id, "replaced")
        except WrongState:  # it was decided meanwhile, and that stands
            for each in result.staged:
                workspace.inbox.discard(each.id)
            raise
    return result


def redact_edits(edits: Edits) -> tuple[Edits, tuple[str, ...]]:
    """The edits that change anything, with secrets taken out of their new lines, and warnings."""
    result, warnings = {}, []
    for path, (old, new) in edits.items():
        text = as_text(new.data) if new and new != old else None
        if new and text:
            lines = split_lines(text)
            for start, added in reversed(_additions(old, lines)):
                hidden = redaction("".join(added), code=not is_memory(path))
                lines[start : start + len(added)] = [hidden.text]
                if hidden.kinds:
                    line = start + hidden.text.partition("[REDACTED:")[0].count("\n") + 1
                    kinds = ", ".join(dict.fromkeys(hidden.kinds))
                    warnings.append(f"{path}:{line}: a secret was redacted ({kinds})")
            new = Content("".join(lines).encode(), new.mode)
        if new != old:
            result[path] = old, new
    return result, tuple(warnings)


def _additions(old: Content | None, lines: list[str]) -> list[tuple[int, list[str]]]:
    old_lines = split_lines((as_text(old.data) if old else None) or "")
    return [(start, lines[start:end]) for start, end, _ in hunks(lines, old_lines) if end > start]
