"""What a change must satisfy. Run when it is staged and again when it is shown or approved."""

import os
from dataclasses import replace

from refl.errors import BadInput, Conflict
from refl.formats import memory
from refl.formats.skill import read_skill
from refl.propose.workspace import Workspace
from refl.store import files, limits
from refl.store.change import Change
from refl.store.entry import read_entry
from refl.store.files import LINK, FileState
from refl.store.layout import CONTENT_FOLDERS
from refl.store.paths import (
    CHECKS_FILE,
    SKILL_FILE,
    check_collisions,
    check_path,
    folders_above,
    is_memory,
    skill_folder,
)


def stale_reason(workspace: Workspace, change: Change) -> Conflict | None:
    """Why this change no longer fits the store, if it does not."""
    refresh = f"Run `refl refresh {change.id}` and review the result."
    for file in change.files:
        approved = workspace.ledger.state(file.path)
        on_disk = files.state(workspace.root, file.path)
        if on_disk != file.found and on_disk != approved and change.kind != "adopt":
            return _hand_edited(workspace, file.path)
        if on_disk != file.found or approved != file.before:
            return Conflict(f"{change.id} is stale: {file.path} has changed since", refresh)
    if stranded := stranded_files(workspace, change):
        return Conflict(
            f"{change.id} is stale: it would leave {stranded[0]} without a {SKILL_FILE}", refresh
        )
    return None


def require_unedited(workspace: Workspace, path: str) -> None:
    if files.state(workspace.root, path) != workspace.ledger.state(path):
        raise _hand_edited(workspace, path)


def state_to_undo(workspace: Workspace, path: str) -> FileState | None:
    """What a rollback may replace: the approved file, or a formatter's version of it."""
    from refl.store.formatting import is_reformatted

    ledger, state = workspace.ledger, files.state(workspace.root, path)
    if state != ledger.state(path) and not (
        len(ledger.heads(path)) == 1
        and is_reformatted(path, ledger.content(path), files.read(workspace.root, path))
    ):
        raise _hand_edited(workspace, path)
    return state


def require_checked_out(workspace: Workspace, paths: set[str], *, adopting: bool) -> None:
    """The ledger knows only what is on disk, so a file that git alone has would pass for new."""
    checkout = workspace.checkout
    on_disk = {path for path in paths if os.path.lexists(workspace.root / path)}
    needs_receipts = adopting or not all(map(workspace.ledger.heads, on_disk))
    if needs_receipts and checkout.absent_receipts:
        raise checkout.refusal(checkout.absent_receipts[0])
    # A memory that is on disk is judged by its receipt, without the cost of running git.
    places = {top_of(path) for path in paths if not is_memory(path)}
    places |= set(filter(is_memory, paths - on_disk))
    for path in checkout.absent(sorted(places)):
        is_unknown = path in paths and not adopting and not workspace.ledger.heads(path)
        if is_unknown or checkout.is_left_out(path):
            raise checkout.refusal(path)


def _hand_edited(workspace: Workspace, path: str) -> Conflict:
    state = files.state(workspace.root, path)
    if state and state.mode == LINK:
        return Conflict(f"{path} is a link or lies behind one", "Remove the link, then try again.")
    if len(workspace.ledger.heads(path)) > 1:
        return Conflict(
            f"{path} was changed on two branches",
            f"Run `refl adopt {path}` and approve that first.",
        )
    return Conflict(
        f"{path} has a hand edit that no receipt explains",
        f"Run `refl adopt {path}` and approve that, or undo the edit; then try again.",
    )


def stranded_files(workspace: Workspace, change: Change) -> list[str]:
    """Files that the change would leave outside any skill."""
    if change.kind == "adopt":
        return []
    before, after = _skill_files_before(workspace, change), skill_files_after(workspace, change)
    return [
        path
        for path in sorted(after)
        if not skill_folder(path, after)
        and (skill_folder(path, before) or (path not in before and change.kind != "rollback"))
    ]


def validated(workspace: Workspace, change: Change) -> Change:
    """The change, with the warnings found now in front of its own. Raises if it may not land."""
    # Imported here because `pending` checks staleness and must not pay for a scanner.
    from refl.propose.cautions import audience_cautions, cautions
    from refl.propose.flags import flags_of

    if bool(change.reverts_all) != (change.kind == "rollback"):
        raise BadInput(f"{change.id} misstates what it undoes", f"Run `refl reject {change.id}`.")
    for path in change.paths:
        check_path(path)
    # No commit can hold a new memory, whose name has its change's id.
    shared_names = {path for path in change.paths if not (change.id and change.id in path)}
    require_checked_out(workspace, shared_names, adopting=change.kind == "adopt")
    _check_names(workspace, change)
    skill_files = skill_files_after(workspace, change)
    warnings: list[str] = []
    for file in change.files:
        warnings += cautions(change, file, workspace.settings["large_removal_percent"])
        if content := change.content(file.after):
            warnings += _check_format(file.path, content.data, skill_files)
    warnings += audience_cautions(workspace.root, change)
    if change.touches_rules:
        from refl.propose.rule_checks import require_sound, rule_cautions

        require_sound(change)
        warnings += rule_cautions(change)
    findings, outdated = flags_of(workspace, change), set(map(str, change.findings))
    own = [each for each in change.warnings if each not in outdated]
    blocking = [str(each) for each in findings if each.blocking]
    lines = dict.fromkeys((*blocking, *warnings, *map(str, findings), *own))
    return replace(change, warnings=tuple(lines), findings=findings)


def top_of(path: str) -> str:
    """`skills/NAME`, which is a skill or a category of skills."""
    return "/".join(path.split("/")[:2])


def skill_files_after(workspace: Workspace, change: Change) -> set[str]:
    """All that the top folders which a change touches would hold once it is approved."""
    written = {file.path for file in change.files if file.after and not is_memory(file.path)}
    return (_skill_files_before(workspace, change) - set(change.paths)) | written


def _skill_files_before(workspace: Workspace, change: Change) -> set[str]:
    tops = {top_of(path) for path in change.paths if not is_memory(path)}
    return {path for top in tops for path in workspace.ledger.approved(top)}


def _check_names(workspace: Workspace, change: Change) -> None:
    """New paths must not collide with each other, or with anything on disk that stays."""
    added = {file.path for file in change.files if file.after and not file.before}
    removed = {file.path for file in change.files if not file.after}
    folders = {folder for path in added for folder in folders_above(path)}
    in_the_way: set[str] = set()
    for path in added | (folders - set(CONTENT_FOLDERS)):
        for entry in files.spellings(workspace.root, path):
            if entry not in folders or not (workspace.root / entry).is_dir():
                in_the_way.update(files.walk(workspace.root, entry))
    check_collisions(added | (in_the_way - removed))


def _check_format(path: str, data: bytes, skill_files: set[str]) -> list[str]:
    if is_memory(path):
        limits.require_memory_size(len(data), path)
        if not read_entry(data, path).text:
            raise BadInput(f"{path} has no text", "Write the memory, or remove the file.")
        if memory.folder_of(path):
            return []
        return [f"{path}: recall reads only .md files in memories/shared or memories/users/NAME"]
    folder = skill_folder(path, skill_files)
    if folder is None:
        return [f"{path}: is not part of any skill, so no agent loads it"]
    if path == f"{folder}/{SKILL_FILE}":
        return read_skill(data, path, folder.rpartition("/")[2]).warnings
    if path == f"{folder}/{CHECKS_FILE}":
        from refl.formats.checks import read_checks

        try:
            read_checks(data, path)
        except BadInput as error:
            return [f"`refl eval` cannot run: {error}"]
    return []
