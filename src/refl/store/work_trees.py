"""One place for the local state of all of a repository's work trees."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from refl.notices import notify
from refl.store.repository import common_dir, find_repository, linked_work_trees

LOCAL = ".refl/local"
GATHERED = "gathered"  # in local state: other work trees' databases, until they are merged
_FOLDERS = ("inbox", "rejected", "replaced", "purged", "queue", "failures")  # of lone files
_SUGGESTIONS = ("suggestions.json", "suggestions-by-user")
_TO_MERGE = ("episodes.", "usage.", "tally.", *_SUGGESTIONS, "purged-sessions.json", "learn-")


def state_of(root: Path) -> Path:
    """Where a store's local state is, whichever work tree it is opened in."""
    own, shared = root / LOCAL, _shared_state(root)
    if shared == own or _can_write(shared) or not _can_write(own):
        return shared
    # An agent's sandbox often allows nothing but its own work tree.
    notify(
        f"{shared} cannot be written, so this work tree keeps its own inbox for now. "
        "The next refl command that can write there brings the two together."
    )
    return own


def linked_name(root: Path) -> str | None:
    """Git's name for the work tree around a store. None for the main one."""
    found = find_repository(root)
    return found[1].name if found and common_dir(found[1]) != found[1] else None


def copies_of(root: Path) -> list[Path]:
    """A store's folder in this work tree and in every linked one."""
    if not (found := find_repository(root)):
        return [root]
    place = root.relative_to(found[0])
    return list({root, *(top / place for top in linked_work_trees(common_dir(found[1])))})


def gather(root: Path, state: Path) -> None:
    """Bring in what an older refl, or a confined agent, left in single work trees."""
    if state != _shared_state(root):
        return
    for local in (copy / LOCAL for copy in copies_of(root)):
        # A branch can commit links, and must not have files moved from wherever they lead.
        if local != state and local.is_dir() and local.resolve() == local:
            try:
                for file, place in list(_left_in(local)):
                    _move(file, state / place)
            except OSError as error:
                notify(f"What is in {local} could not be moved to {state}: {error}")


def _shared_state(root: Path) -> Path:
    """In the main work tree, which cannot be removed, and which proposers could always write."""
    if not (found := find_repository(root)):
        return root / LOCAL
    top, git_dir = found
    common, place = common_dir(git_dir), root.relative_to(top)
    if common.name == ".git":
        return root / LOCAL if common == git_dir else common.parent / place / LOCAL
    # The repository is bare or kept apart, so a linked work tree cannot find a main one.
    inside = common / "refl/state" / place / LOCAL
    return inside if common != git_dir or inside.is_dir() else root / LOCAL


def _can_write(state: Path) -> bool:
    """By trying, since `os.access` does not see every sandbox."""
    try:
        state.mkdir(parents=True, exist_ok=True)
        # The main work tree may be on a branch that has no store, and so does not ignore this.
        with open(state / ".gitignore", "ab") as ignore:
            if not ignore.tell():
                ignore.write(b"*\n")
    except OSError:
        return False
    return True


def _left_in(local: Path) -> Iterator[tuple[Path, str]]:
    """Each file, with its place in the shared state. Caches stay with their work tree."""
    batch = f"{GATHERED}/{os.urandom(6).hex()}"
    for entry in local.iterdir():
        if entry.name in _FOLDERS and not entry.is_symlink():
            finished = (file for file in entry.iterdir() if file.suffix != ".tmp")
            yield from ((file, f"{entry.name}/{file.name}") for file in finished)
        elif entry.name.startswith(_TO_MERGE) and not entry.is_symlink():
            yield entry, f"{batch}/{entry.name}"


def _move(file: Path, to: Path) -> None:
    import shutil  # seldom needed

    to.parent.mkdir(parents=True, exist_ok=True)
    with suppress(FileNotFoundError):  # another process was first
        shutil.move(file, to)
