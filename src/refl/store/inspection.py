"""Checking receipts and the files that they wrote, as they are on disk, a batch at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from refl.errors import BadInput
from refl.store import receipts
from refl.store.files import FileState, sha256
from refl.store.git import object_id
from refl.store.reader import Reader


@dataclass
class Inspection:
    steps: list[receipts.Step] = field(default_factory=list)
    readable: int = 0  # receipts, even if their detail files are damaged
    damaged: dict[str, str] = field(default_factory=dict)  # a receipt's path: what is wrong
    reformatted: list[str] = field(default_factory=list)
    entries: dict[str, tuple[str, str]] = field(default_factory=dict)  # as git would have each file
    intact: dict[str, FileState] = field(default_factory=dict)  # files that are as a step left them


def inspect(root: Path, commit: str, ids: Sequence[str]) -> Inspection:
    """`commit` only shows which hash the repository uses."""
    result, reader = Inspection(), Reader(root)
    heads = reader.read(map(receipts.path_of, ids))
    details = reader.read(map(receipts.detail_path_of, ids))
    for id, (path, head), (detail_path, detail) in zip(ids, heads, details, strict=True):
        if head:
            result.entries[path] = head[1], object_id(head[0], commit)
        if detail:
            result.entries[detail_path] = detail[1], object_id(detail[0], commit)
        try:
            receipt = receipts.check(id, head[0] if head else receipts.read(root, path))
            result.steps += receipt.steps
            result.readable += 1
            if detail or (root / detail_path).exists():
                data = detail[0] if detail else receipts.read(root, detail_path)
                receipts.check_detail(receipt, data)
                if sha256(data) != receipt.record["detail_sha256"]:
                    result.reformatted.append(detail_path)
        except BadInput as error:
            result.damaged[path] = str(error)
    written = reader.read(step.path for step in result.steps)
    for step, (path, found) in zip(result.steps, written, strict=True):
        if found and step.after and (sha256(found[0]), found[1]) == step.after:
            result.intact[path] = step.after
            result.entries[path] = found[1], object_id(found[0], commit)
    return result
