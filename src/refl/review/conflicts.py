"""Naming the approved changes that a merge clashes with."""

from refl.propose.merge import Clash, hunks, lines_of
from refl.propose.workspace import Workspace
from refl.text import one_line


def culprits(workspace: Workspace, path: str, later: list[str], clash: Clash) -> list[str]:
    """Of the `later` changes to a file, oldest first, those that touched the clashing lines."""
    touched = later if clash.lines is None else _touching(workspace, path, later, clash.lines)
    standing = [
        id
        for id in touched
        if not workspace.ledger.undone_by(id)
        and workspace.ledger.load(id, detail=False).reverts not in later
    ]
    return standing or touched or later


def describe(workspace: Workspace, ids: list[str]) -> str:
    changes = (workspace.ledger.load(id, detail=False) for id in ids)
    named = ", ".join(f"{change.id} ({one_line(change.summary, 50)})" for change in changes)
    return named or "a later change"


def _touching(workspace: Workspace, path: str, later: list[str], watched: set[int]) -> list[str]:
    """Follow the watched lines through each change."""
    touched = []
    for id in later:
        change = workspace.ledger.load(id)
        if not change.blobs:
            return later
        old, new = map(lines_of, change.edit_of(path))
        if old is None or new is None:
            return later
        marks = [number in watched for number in range(len(old))]
        for start, end, lines in reversed(hunks(old, new)):
            hit = bool(watched & set(range(start, end))) or {start - 1, end} <= watched
            marks[start:end] = [hit] * len(lines)
            if hit and id not in touched:
                touched.append(id)
        watched = {number for number, marked in enumerate(marks) if marked}
    return touched
