"""Which approved change wrote each line of a file."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any, NamedTuple

from refl.errors import BadInput
from refl.review.merge import hunks, lines_of
from refl.review.workspace import Workspace
from refl.store import files
from refl.store.change import Change

_PROVENANCE = ("id", "summary", "author", "evaluator", "reviewer", "evidence", "edited_by")


@dataclass(frozen=True)
class BlameLine:
    line: int
    text: str
    change: Change | None  # None for a hand edit
    restored_by: str | None = None  # the rollback that brought the line back

    def to_json(self) -> dict[str, Any]:
        source = self.change.to_json() if self.change else {}
        place = {"line": self.line, "text": self.text, "restored_by": self.restored_by}
        return place | {key: source.get(key) for key in _PROVENANCE}


class _Owner(NamedTuple):
    change: Change | None
    restored_by: str | None = None


def blame(workspace: Workspace, path: str) -> list[BlameLine]:
    on_disk = files.read(workspace.root, path)
    if on_disk is None:
        raise BadInput(f"The store has no file {path}", "`refl log` shows what was removed.")
    history = [workspace.ledger.load(id) for id in workspace.ledger.history(path)]
    approved = history[-1] if history and on_disk.state == workspace.ledger.state(path) else None
    final = lines_of(on_disk)
    if final is None:
        return [BlameLine(1, f"(binary, {len(on_disk.data):,} bytes)", approved)]

    versions: list[tuple[Change | None, list[str]]] = []
    for change in history:
        if change.blobs:
            after = next(file.after for file in change.files if file.path == path)
            versions.append((change, lines_of(change.content(after)) or []))
    versions.append((approved, final))

    lines: list[str] = []
    owners: list[_Owner] = []
    removed: dict[str, list[_Owner]] = defaultdict(list)
    for writer, new in versions:
        for start, end, added in reversed(hunks(lines, new)):
            fresh = [_owner(writer, removed[line]) for line in added]
            for line, owner in zip(lines[start:end][::-1], owners[start:end][::-1], strict=True):
                removed[line].append(owner)
            owners[start:end] = fresh
        lines = new
    numbered = enumerate(zip(lines, owners, strict=True), 1)
    return [BlameLine(n, line.rstrip("\r\n"), *owner) for n, (line, owner) in numbered]


def _owner(writer: Change | None, earlier: list[_Owner]) -> _Owner:
    """A line that a rollback brings back belongs to the change that first wrote it."""
    if writer and writer.reverts and earlier:
        return _Owner(earlier.pop().change, writer.id)
    return _Owner(writer)
