"""Finding the git repository around a folder."""

import os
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


def require_repository(root: Path) -> tuple[Path, Path]:
    if found := find_repository(root):
        return found
    raise BadInput(f"{root} is not in a git repository", f"Run `refl init {root}`.")
