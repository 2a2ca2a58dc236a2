"""Which project a folder belongs to. That follows its repository, never its name."""

import os
import re
from contextlib import suppress
from pathlib import Path

from refl.store import standing
from refl.store.files import sha256
from refl.store.layout import is_personal
from refl.store.repository import find_repository

_REMOTE = re.compile(r'^\s*\[remote "([^"]+)"\][^\[]*?^\s*url\s*=\s*"?([^"\r\n]+)', re.M)
_ADDRESS = re.compile(r"(?:\w[\w+]*://(?:[^/]*@)?([^/:]+)(?::\d+)?/|(?:[^/@]+@)?([^/:]{2,}):)(.+)")


def names_of(folder: Path) -> list[str]:
    """Every name of the repository around a folder, the one for new entries first.

    Clones and work trees share that first name. Empty if the folder is in no repository.
    """
    names: list[str] = []
    while (common := _common_dir(folder)) and (local := _local_name(common)) not in names:
        names.insert(0, local)
        origin = _origin(common)
        if not origin:
            break
        if remote := of_address(origin):
            return [remote, *names]
        folder = common.parent / origin.removeprefix("file://")  # a clone of a folder
    return names


def of_address(address: str) -> str | None:
    """`host/owner/name`, alike over SSH and HTTPS, and without any password."""
    match = None if address.startswith("file:") else _ADDRESS.fullmatch(address.strip())
    if not match:
        return None
    return f"{match[1] or match[2]}/{match[3].strip('/').removesuffix('.git')}".lower()


def belongs_to_project(root: Path) -> bool:
    """Whether a store is part of a project, and not in a repository of its own."""
    root = root.resolve()
    return not is_personal(root) and standing.of(root).in_project


def served_by(store_root: Path) -> list[str] | None:
    """Every name of the project that a store is part of. None if the store stands alone."""
    if not belongs_to_project(store_root):
        return None
    return list(dict.fromkeys([*names_of(store_root), *standing.of(store_root).names]))


def in_view(store_root: Path, folder: Path) -> list[str] | None:
    """The projects whose entries apply in a folder. None stands for all of them.

    Outside any repository, and in a store's own, there is no other project to keep out.
    """
    common = _common_dir(folder)
    if common and common == _common_dir(store_root):
        return served_by(store_root)
    return names_of(folder) or None


def _common_dir(folder: Path) -> Path | None:
    """The git directory that all of a repository's work trees share."""
    with suppress(OSError, ValueError):
        if (folder / "HEAD").is_file() and (folder / "objects").is_dir():
            return folder.resolve()
        if folder.is_dir() and (found := find_repository(folder.resolve())):
            pointer = found[1] / "commondir"
            shared = os.fsdecode(pointer.read_bytes()).strip() if pointer.is_file() else "."
            return (found[1] / shared).resolve()
    return None


def _local_name(common: Path) -> str:
    label = common.parent.name if common.name == ".git" else common.name
    label = re.sub(r"[^a-z0-9._-]+", "-", label.lower())
    return f"local/{label}-{sha256(os.fsencode(common))[:8]}"


def _origin(common: Path) -> str | None:
    try:
        remotes = dict(_REMOTE.findall((common / "config").read_text("utf-8", "replace")))
    except OSError:
        return None
    return remotes.get("origin") or next(iter(remotes.values()), None)
