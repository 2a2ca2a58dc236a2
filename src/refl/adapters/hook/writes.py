"""A denied Write or Edit, staged as the change that it would have made."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from refl.adapters.hook.event import Event
from refl.errors import BadInput
from refl.formats import memory
from refl.formats.hosts import auto_memory
from refl.propose import skill_files, skills
from refl.propose.memories import draft_edit
from refl.propose.origin import Origin, stated
from refl.propose.remember import remember
from refl.propose.staging import Staging, restage, stage
from refl.propose.workspace import Workspace
from refl.store import project
from refl.store.entry import read_entry
from refl.store.paths import SKILL_FILE, check_path, is_memory, skill_folder
from refl.sync.arrivals import arrivals
from refl.sync.host_files import HostFile
from refl.text import encodable

_AUTHOR = "claude-code"


def stage_write(event: Event, target: str, file: Path, given: dict[str, Any]) -> str:
    """Returns what the agent is told."""
    if target != "auto-memory" and not target.startswith(("skills/", "memories/")):
        return "Only refl and the user change refl's own records and settings."
    with Workspace(event.layout) as workspace:
        origin = stated(workspace, _AUTHOR, event.text("session_id"))
        if target == "auto-memory":
            result = _auto_memory(workspace, event, file, given, origin)
        else:
            check_path(target)
            write = _memory if is_memory(target) else _skill
            result = write(workspace, target, given, origin)
    if result.staged:
        ids = ", ".join(change.id for change in result.staged)
        return (
            f"It is staged as {ids}, and takes effect when the user approves it in `refl review`. "
            "Tell the user that id. Do not try again or write it another way."
        )
    reasons = "; ".join(each.reason for each in result.skipped)
    return f"Nothing new was staged: {reasons or 'refl needs no index of memories'}. Carry on."


def _written(old: str | None, given: dict[str, Any]) -> str:
    if isinstance(given.get("content"), str):
        return encodable(given["content"])
    text = old
    for edit in given.get("edits") or [given]:
        before, after = edit.get("old_string"), edit.get("new_string")
        if not isinstance(before, str) or not isinstance(after, str):
            raise BadInput("This kind of edit is not understood", "Use Write.")
        if before and text is None:
            raise BadInput("There is no approved file to edit", "Use Write.")
        whole = bool(edit.get("replace_all"))
        text = skill_files.patched(text, before, after, whole) if text else after
    return encodable(text or "")


def _skill(workspace: Workspace, path: str, given: dict[str, Any], origin: Origin) -> Staging:
    """The files of a new skill come one by one, and are gathered into one change."""
    folder, earlier = skill_folder(path, workspace.ledger.approved("skills")), None
    if folder:
        contents = skill_files.approved_files(workspace, folder)
    else:
        own = (each for each in workspace.inbox.load_all()[0] if each.author == origin.author)
        started = [e for e in own if e.session == origin.session and skill_folder(path, e.paths)]
        earlier = started[-1] if started else None
        contents = {p: new for p, (_, new) in earlier.edits().items() if new} if earlier else {}
        folder = skill_folder(path, {*contents, path})
    if not folder:
        raise BadInput(f"{path} is in no skill", f"Write the skill's {SKILL_FILE} first.")
    old = skill_files.text_in(contents[path], path) if path in contents else None
    texts = {path.removeprefix(f"{folder}/"): _written(old, given)}
    contents = skill_files.with_texts(contents, folder, texts)
    draft = skills.draft_files(workspace, folder, contents, origin)
    if draft is None:
        return skills.unchanged(workspace, folder)
    return restage(workspace, earlier, draft) if earlier else stage(workspace, draft)


def _memory(workspace: Workspace, path: str, given: dict[str, Any], origin: Origin) -> Staging:
    old = workspace.ledger.content(path)
    data = _written(old.data.decode() if old else None, given).encode()
    if old or (memory.folder_of(path) or memory.SHARED) != memory.SHARED:
        return stage(workspace, draft_edit(workspace, {path: data}, origin))
    return remember(workspace, read_entry(data, path), None, origin)


def _auto_memory(
    workspace: Workspace, event: Event, file: Path, given: dict[str, Any], origin: Origin
) -> Staging:
    on_disk, result = HostFile(file), Staging()
    old = auto_memory.entries_in(on_disk.text)
    new = auto_memory.entries_in(_written(on_disk.text if on_disk.exists else None, given))
    added, gone = [e for e in new if e not in old], [e for e in old if e not in new]
    here = next(iter(project.names_of(event.folder)), None)
    source = f"memory/{file.name}"
    with arrivals(workspace, _AUTHOR, event.user, result, origin.session) as inbox:
        paths = list(filter(None, (inbox.approved_path(entry.text) for entry in gone)))
        for entry in added:
            scoped = replace(entry, project=None if entry.traits.is_about_the_user else here)
            inbox.memory(scoped, source, paths.pop() if len(added) == len(paths) == 1 else None)
        for path in paths:
            inbox.removal(path, source)
    return result
