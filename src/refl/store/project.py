"""Which project a folder belongs to. That follows its repository, never its name."""

import os
import re
from contextlib import suppress
from pathlib import Path

from refl.store import files, remotes, standing
from refl.store.layout import is_personal, personal_store
from refl.store.repository import common_dir, find_repository

_ADDRESS = re.compile(r"(?:\w[\w+]*://(?:[^/]*@)?([^/:]+)(?::\d+)?/|(?:[^/@]+@)?([^/:]{2,}):)(.+)")


def names_of(folder: Path) -> list[str]:
    """Every name of the repository around a folder, the one for new entries first.

    Clones and work trees share that first name. Empty if the folder is in no repository.
    """
    names: list[str] = []
    while (common := _common_dir(folder)) and (local := _local_name(common)) not in names:
        addresses = remotes.addresses(common)
        origin = addresses.get("origin") or next(iter(addresses.values()), "")
        # Of the other remotes only a fork's upstream counts: the rest may be other projects.
        own = _remote_names(origin, common)
        forked = _remote_names(addresses.get("upstream", ""), common)
        names = [*own, local, *forked, *_names_so_far(common, own), *names]
        if own or not origin:
            break
        source = remotes.expanded(origin, common).removeprefix("file://")  # a clone of a folder
        folder = common.parent / source
    return list(dict.fromkeys(names))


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
    with suppress(OSError, ValueError):
        if (folder / "HEAD").is_file() and (folder / "objects").is_dir():
            return folder.resolve()
        if folder.is_dir() and (found := find_repository(folder.resolve())):
            return common_dir(found[1]).resolve()
    return None


def _local_name(common: Path) -> str:
    label = common.parent.name if common.name == ".git" else common.name
    label = re.sub(r"[^a-z0-9._-]+", "-", label.lower())
    return f"local/{label}-{files.sha256(os.fsencode(common))[:8]}"


def _remote_names(address: str, common: Path) -> list[str]:
    """`insteadOf` may spell out a shorthand, or send a real address to a mirror."""
    if not address:
        return []
    written, expanded = of_address(address), of_address(remotes.expanded(address, common))
    is_real = written and "." in written.partition("/")[0]
    return list(filter(None, (written, expanded) if is_real else (expanded, written)))


def _names_so_far(common: Path, current: list[str]) -> list[str]:
    """Entries keep the name that they were made under, so a remote's old addresses are noted.

    The note is with the user's data, since using refl must leave no trace in a repository.
    """
    known: list[str] = []
    with suppress(OSError):  # without the note, the present names still hold
        # Git writes `description` once, so it tells this repository from a later one in its place.
        made = (common / "description").stat().st_mtime_ns
        key = files.sha256(os.fsencode(f"{common} {made}"))[:16]
        note = personal_store().with_name("projects") / key
        known = note.read_text("utf-8", "replace").splitlines() if note.exists() else []
        if new := [name for name in dict.fromkeys(current) if name not in known]:
            files.write(note, "\n".join([*known, *new]).encode())
    return known
