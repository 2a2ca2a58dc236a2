"""What people call things in a store: a path, a skill's name, or a change's id."""

import os
import re
from pathlib import Path

from refl.errors import BadInput
from refl.propose.workspace import Workspace
from refl.store.layout import CONTENT_FOLDERS
from refl.store.paths import is_memory, skill_folder


def resolve(workspace: Workspace, given: str | os.PathLike[str]) -> str:
    """The path within the store that is meant; empty for the store itself."""
    root, name = workspace.root, os.fspath(given)
    bare = len(Path(name).parts) == 1 and name != ".."
    if bare and (folder := find_approved(workspace, name.rstrip("/"))):
        return folder
    candidates = [Path.cwd() / name, root / name, *([root / "skills" / name] if bare else [])]
    for candidate in candidates:
        # The last part stays unresolved: it may be a link, which is for the caller to refuse.
        full = candidate.parent.resolve() / candidate.name
        if candidate.name == "..":
            full = candidate.resolve()
        if full == root:
            return ""
        place = full.relative_to(root).as_posix() if full.is_relative_to(root) else ""
        known = os.path.lexists(full) or workspace.ledger.touching(place)
        if known and workspace.sees(place) and place.split("/")[0] in CONTENT_FOLDERS:
            return place
    if not re.fullmatch("[0-9a-fA-F]+", name):
        raise BadInput(
            f"The store has no memory or skill at {name!r}",
            "Find it with `refl recall` or `refl log`.",
        )
    change = workspace.ledger.load(workspace.approved_id(name), detail=False)
    files = {*workspace.ledger.approved("skills"), *change.paths}
    places = {skill_folder(path, files) or path for path in change.paths}
    if not places:
        raise BadInput(f"{change.id} was purged", "Nothing of it is left.")
    if len(places) > 1:
        raise BadInput(f"{change.id} touched several entries", "Name one by its path.")
    return places.pop()


def approved_memory(workspace: Workspace, given: str) -> str:
    path = resolve(workspace, given)
    if not is_memory(path) or not workspace.ledger.state(path):
        raise BadInput(f"{given} is not an approved memory", "Find its id with `refl recall`.")
    return path


def find_approved(workspace: Workspace, name: str) -> str | None:
    """The folder of the approved skill with this name, also inside a category folder."""
    folders = skill_folders(workspace)
    if f"skills/{name}" in folders:
        return f"skills/{name}"
    matches = sorted(folder for folder in folders if folder.endswith(f"/{name}"))
    if len(matches) > 1:
        raise BadInput(f"{name} could be {' or '.join(matches)}", "Include its category.")
    return matches[0] if matches else None


def skill_folders(workspace: Workspace) -> set[str]:
    approved = workspace.ledger.approved("skills")
    return {folder for path in approved if (folder := skill_folder(path, approved))}
