"""Hermes's own queue of writes that await approval. Its records arrive unchecked."""

import json
import re
from pathlib import Path
from typing import Any

from refl.errors import BadInput
from refl.propose import skill_files
from refl.propose.places import find_approved
from refl.propose.skills import read_folder
from refl.store.entry import Entry
from refl.store.files import Content
from refl.store.paths import SKILL_FILE
from refl.sync import entries, host_skills
from refl.sync.arrivals import Arrivals
from refl.sync.connection import Connection
from refl.sync.host_files import HostFile
from refl.text import one_line

Record = dict[str, Any]


def records(connection: Connection) -> list[Path]:
    """Oldest first."""

    def created(file: Path) -> float:
        try:
            return float(json.loads(file.read_bytes())["created_at"])
        except (OSError, ValueError, LookupError, TypeError, RecursionError):
            return 0

    queue = Path(connection.home, "pending")
    return sorted([*queue.glob("memory/*.json"), *queue.glob("skills/*.json")], key=created)


def take(file: Path, connection: Connection, arrivals: Arrivals) -> list[str | None]:
    """The changes that a record became. None stands for a part that could not be staged."""
    source = f"pending/{file.parent.name}/{file.name}"
    try:
        try:
            payload = json.loads(file.read_bytes())["payload"]
            steps = [payload | step for step in payload.get("operations") or [payload]]
            if file.parent.name == "memory":
                return [_memory(step, source, connection, arrivals) for step in steps]
            return _skills(steps, source, connection, arrivals)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise BadInput("It is damaged or incomplete", "Reject it in Hermes.") from None
    except BadInput as error:
        arrivals.refuse(source, error)
        return [None]


def _memory(step: Record, source: str, connection: Connection, arrivals: Arrivals) -> str | None:
    name = "USER.md" if step.get("target") == "user" else "MEMORY.md"
    path, form = next(each for each in entries.files_of(connection) if each[0].name == name)
    new: Entry | None = None if step["action"] == "remove" else form.read(step["content"].strip())
    if new and step["action"] == "add":
        return arrivals.memory(new, source)
    if step["action"] not in ("replace", "remove"):
        raise BadInput(f"The action {step['action']!r} is unknown", "Decide it in Hermes.")
    items = entries.items_in(HostFile(path), form) or []
    matches = {item for item in items if step["old_text"].strip() in item}
    if len(matches) != 1:
        raise BadInput(f"It matches {len(matches)} entries of {name}", "Reject it in Hermes.")
    old = matches.pop()
    approved = entries.exported_path(connection, path, old) or arrivals.approved_path(old)
    if new:
        note = None if approved else f"takes the place of “{one_line(old, 80)}”; reject that one"
        return arrivals.memory(new, source, approved, note)
    if not approved:
        arrivals.skip(f"{source}: it removes “{one_line(old, 80)}”, which is not approved")
    return arrivals.removal(approved, source) if approved else None


def _skills(
    steps: list[Record], source: str, connection: Connection, arrivals: Arrivals
) -> list[str | None]:
    """One change for each skill. It starts from the host's copy, which Hermes would patch."""
    root, workspace = Path(connection.skills), arrivals.workspace
    in_host = {place.rpartition("/")[2]: place for place in reversed(host_skills.found_in(root))}
    changes = []
    for name in dict.fromkeys(step["name"] for step in steps):
        own = [step for step in steps if step["name"] == name]
        place = in_host.get(name) or "/".join(filter(None, (own[0].get("category"), name)))
        skill_files.new_folder(place)  # refuses a name that is a way out of the folder
        approved = find_approved(workspace, name)
        folder = approved or f"skills/{place}"
        before = read_folder(root, place, folder) if name in in_host else None
        after = skill_files.approved_files(workspace, folder) if before is None else before
        for step in own:
            after = _applied(step, folder, after)
        if after == skill_files.approved_files(workspace, folder):
            before = None  # it was imported and approved already
        changes.append((folder, before, after, approved))
    ids = []
    for folder, before, after, approved in changes:
        if after:
            ids.append(arrivals.skill(folder, after, source, before=before))
        elif approved:
            ids.append(arrivals.removal(folder, source))
        else:
            arrivals.skip(f"{source}: it deletes {folder}, which is not approved")
            ids.append(None)
    return ids


def _applied(step: Record, folder: str, contents: dict[str, Content]) -> dict[str, Content]:
    action, file = step["action"], step.get("file_path") or SKILL_FILE
    text: str | None
    if action == "delete":
        return {}
    if action in ("create", "edit") or (action == "patch" and step.get("content")):
        file, text = SKILL_FILE, step["content"] + ""
    elif action == "patch":
        old = skill_files.text_in(contents.get(f"{folder}/{file}"), f"{folder}/{file}")
        quoted = _as_written(step["old_string"], old)
        text = skill_files.patched(old, quoted, step["new_string"], bool(step.get("replace_all")))
    elif action in ("write_file", "remove_file"):
        text = step["file_content"] + "" if action == "write_file" else None
    else:
        raise BadInput(f"The action {action!r} is unknown", "Decide it in Hermes.")
    return skill_files.with_texts(contents, folder, {file: text})


def _as_written(quoted: str, text: str) -> str:
    """Hermes forgives other spacing in a patch. The reviewer sees the result either way."""
    loose = re.search(r"\s+".join(map(re.escape, quoted.split())), text)
    return quoted if quoted in text or not loose else loose[0]
