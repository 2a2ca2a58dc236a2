"""Finding the git repository around a folder."""

import os
from pathlib import Path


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
