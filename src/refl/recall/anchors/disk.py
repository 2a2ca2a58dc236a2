"""A project's work tree, as far as it can be known without running git."""

import os
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from refl.recall.anchors.names import PATH, Name
from refl.recall.query import View
from refl.store import project
from refl.store.layout import is_personal
from refl.store.repository import common_dir, find_repository
from refl.text import decode

# A folder that git has emptied stays on disk if one of these is in it.
_LEFT_BEHIND = {"__pycache__", "node_modules", ".DS_Store", ".pytest_cache", ".mypy_cache"}
_LARGEST_MANIFEST = 2_000_000  # bytes


class Anchor(NamedTuple):
    kind: str  # as a `Name`'s
    place: str  # from the project's top: the path, or the folder whose manifest has the script
    script: str = ""

    @classmethod
    def at_top(cls, name: Name) -> "Anchor":
        return cls(PATH, name.word) if name.kind == PATH else cls(name.kind, "", name.word)


class Disk:
    def __init__(self, top: Path, git_dir: Path) -> None:
        self.top, self._git_dir = top, git_dir

    def has(self, anchor: Anchor) -> bool:
        if anchor.kind != PATH:
            from refl.recall.anchors import scripts

            return scripts.has(scripts.defined(anchor.kind, anchor.place, self), anchor.script)
        path = f"{self.top}/{anchor.place}"
        if not os.path.isdir(path):
            return os.path.lexists(path)
        for _, folders, files in os.walk(path):
            if not _LEFT_BEHIND.issuperset(files):
                return True
            folders[:] = [each for each in folders if each not in _LEFT_BEHIND]
        return False

    def read(self, path: str) -> str | None:
        return _text_of(self.top / path)

    def matching(self, pattern: str) -> list[str]:
        import glob

        return sorted(each.replace(os.sep, "/") for each in glob.glob(pattern, root_dir=self.top))

    @cached_property
    def shallow_ends(self) -> list[str]:
        """The commits whose parents a shallow clone lacks."""
        return (_text_of(common_dir(self._git_dir) / "shallow") or "").split()

    @cached_property
    def branch_stamp(self) -> str:
        """Changes with the branch, and when a shallow clone gets more history."""
        return f"{(_text_of(self._git_dir / 'HEAD') or '').strip()} {self.shallow_ends[:1]}"

    @cached_property
    def commit_stamp(self) -> str:
        """Changes with every commit too."""
        common, ref = common_dir(self._git_dir), self.branch_stamp.removeprefix("ref: ").split()[0]
        tip = _text_of(common / ref) or _text_of(common / "reftable/tables.list")
        with suppress(OSError):
            tip = tip or str((common / "packed-refs").stat().st_mtime_ns)
        return f"{self.branch_stamp} {tip}"


def work_tree_for(scope: str | None, view: View) -> Disk | None:
    """Of the project that an entry with this `project` is about. None if that is not here."""
    root, folder = view.store_root, view.folder.resolve()
    here, stores = find_repository(folder), None if is_personal(root) else find_repository(root)
    if here and stores and common_dir(here[1]) == common_dir(stores[1]):
        is_ours = scope is None or scope in (view.projects or project.names_of(folder))
        return Disk(*here) if is_ours else None
    if here and scope in (view.projects or ()):
        return Disk(*here)
    served = project.served_by(root) if stores else None
    return Disk(*stores) if stores and served and scope in (None, *served) else None


def _text_of(file: Path) -> str | None:
    with suppress(OSError, ValueError):
        if file.is_file() and file.stat().st_size <= _LARGEST_MANIFEST:
            return decode(file.read_bytes(), "replace")
    return None
