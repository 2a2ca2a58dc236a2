"""The pre-commit check. It reads what is staged, never the files on disk."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from refl.errors import BadInput
from refl.githook.early import possible_stores
from refl.githook.rules import broken_rules
from refl.githook.staged import StagedStore
from refl.store.git import Git
from refl.store.layout import MARKER, RECEIPTS
from refl.store.snapshot import Snapshot, Tree
from refl.store.verify import Problem


@dataclass
class CommitCheck:
    problems: list[Problem] = field(default_factory=list)  # paths are from the repository's top
    notes: list[Problem] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return not self.problems

    def to_json(self) -> dict[str, Any]:
        lists = {key: [each.to_json() for each in found] for key, found in vars(self).items()}
        return {"ok": self.ok} | lists


def check_commit(inside: str | None = None) -> CommitCheck:
    """Check the coming commit of the repository around a folder: its stores, and their rules."""
    if inside and not os.path.isdir(inside):
        raise BadInput(f"{inside} is not a folder", "Name one in the repository.")
    top = Git(Path(inside or Path.cwd()), in_hook=True).top()
    git = Git(top, in_hook=True)
    staged = git.tree(git.staged_tree())
    parents = [git.tree("HEAD") if git.resolve("HEAD") else {}, *map(git.tree, git.merging())]
    here = Path.cwd() / os.environ.get("GIT_PREFIX", "")  # where the user typed `git commit`
    result, folders = CommitCheck(), _touched_stores(staged, parents)
    for folder in folders:
        if _moved(folder, folders, staged, parents[0]):
            continue
        versions = [Snapshot(git, tree, folder) for tree in (staged, *parents)]
        store = StagedStore(top / folder, here, *versions)
        store.check()
        for found, collected in ((store.problems, result.problems), (store.notes, result.notes)):
            label = f"In {folder}: " if folder else ""
            collected += [
                replace(each, path=folder + each.path, message=label + each.message)
                for each in found
            ]
    problems, notes = broken_rules(git, top, staged)
    return CommitCheck(result.problems + problems, result.notes + notes)


def _touched_stores(staged: Tree, parents: Sequence[Tree]) -> list[str]:
    changed = {path for tree in parents for path, _ in tree.items() ^ staged.items()}
    folders = set()
    for path in changed:
        stores = [
            folder
            for folder in possible_stores(path)
            if any(folder + MARKER in tree for tree in (staged, *parents))
        ]
        if stores:
            folders.add(min(stores, key=len))  # a refl.yaml inside a skill is only a file
    return sorted(folders)


def _moved(folder: str, others: list[str], staged: Tree, head: Tree) -> bool:
    """Whether this store is gone from here, and its receipts are all in one of the others."""
    if any(folder in possible_stores(path) for path in staged if path.startswith(folder)):
        return False
    receipts = {
        path.removeprefix(folder): entry
        for path, entry in head.items()
        if path.startswith(f"{folder}{RECEIPTS}/")
    }
    return any(
        all(staged.get(other + path) == entry for path, entry in receipts.items())
        for other in others
        if other + MARKER in staged
    )
