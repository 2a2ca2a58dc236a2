"""Finding the git repository around a folder."""

import os
from contextlib import suppress
from pathlib import Path

from refl.errors import BadInput


def find_repository(folder: Path) -> tuple[Path, Path] | None:
    """The work tree and git directory around a folder, found without the cost of starting git."""
    for top in (folder, *folder.parents):
        marker = top / ".git"
        if (marker / "HEAD").exists():
            return top, marker
        if marker.is_file():
            pointer = os.fsdecode(marker.read_bytes()).removeprefix("gitdir:").strip()
            return top, (top / pointer).resolve()
    return None


def current_branch(git_dir: Path) -> str | None:
    """None if no branch is checked out, or HEAD does not say which, as with reftable."""
    with suppress(OSError):
        _, is_named, name = os.fsdecode((git_dir / "HEAD").read_bytes()).partition("refs/heads/")
        if is_named and name.strip() != ".invalid":
            return name.strip()
    return None


def common_dir(git_dir: Path) -> Path:
    """The git directory that all of a repository's work trees share."""
    pointer = git_dir / "commondir"
    if not pointer.is_file():
        return git_dir
    return (git_dir / os.fsdecode(pointer.read_bytes()).strip()).resolve()


def linked_work_trees(common: Path) -> list[Path]:
    tops = []
    for pointer in common.glob("worktrees/*/gitdir"):
        with suppress(OSError):  # git is removing it just now
            top = (pointer.parent / os.fsdecode(pointer.read_bytes()).strip()).resolve().parent
            # Another repository may have taken the place of a work tree that was deleted.
            if find_repository(top) == (top, pointer.parent.resolve()):
                tops.append(top)
    return tops


def require_repository(root: Path) -> tuple[Path, Path]:
    if found := find_repository(root):
        return found
    raise BadInput(f"{root} is not in a git repository", f"Run `refl init {root}`.")
