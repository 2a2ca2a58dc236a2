"""Staging what a host already has. Nothing of the host's is altered."""

import json
import re
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from refl.errors import BadInput
from refl.formats.hosts import auto_memory, learnings
from refl.propose.places import find_approved
from refl.propose.skills import read_folder
from refl.propose.staging import Staging
from refl.propose.workspace import Workspace
from refl.store import project as projects
from refl.store.repository import find_repository
from refl.sync import connection as records
from refl.sync import entries, hermes_queue, host_skills, places
from refl.sync.arrivals import Arrivals, arrivals
from refl.sync.connection import Connection
from refl.sync.host_files import HostFile
from refl.text import count


def import_host(
    workspace: Workspace, host: str, folder: Path, user: str | None, all_projects: bool
) -> Staging:
    """`folder` is where the project's own skills and learnings are looked for."""
    repository = find_repository(folder)
    folders = dict.fromkeys([folder, *([repository[0]] if repository else [])])
    scopes = [None] if host == "hermes" else [*folders, None]
    known = {each.key: each for each in records.connections(workspace.root)}
    found = [places.connection_for(host, scope) for scope in scopes]
    result = Staging()
    with arrivals(workspace, host, user, result) as inbox:
        roots = [Path(each.skills) for each in found]
        roots += [Path(found[0].home, "skills"), Path.home() / ".agents/skills"] * (
            host in ("codex", "openclaw")
        )
        for root in dict.fromkeys(roots):
            _skills(root, inbox)
        for connection in found:
            _entries(known.get(connection.key, connection), inbox)
        if host == "hermes":
            for file in hermes_queue.records(found[0]):
                hermes_queue.take(file, known.get(found[0].key, found[0]), inbox)
        if host == "claude-code":
            served = None if all_projects else projects.served_by(workspace.root)
            _auto_memory(Path(found[0].home), folder, served, inbox)
        if not result.staged and not result.skipped:
            looked = ", ".join(dict.fromkeys([found[0].home, *map(str, roots)]))
            inbox.skip(f"found nothing new from {host}; looked in {looked}")
    return result


def _skills(root: Path, inbox: Arrivals) -> None:
    workspace, present = inbox.workspace, host_skills.found_in(root)
    installed = host_skills.installed(root, present, even_if_changed=False)
    if installed:
        what = count(len(installed), "bundled or hub skill")
        inbox.skip(f"{what} in {root}; `refl propose DIR` stages one")
    for place in present:
        source = (root / place).resolve()
        if place in installed or source.is_relative_to(workspace.root / "skills"):
            continue
        try:
            folder = find_approved(workspace, place) or f"skills/{place}"
            inbox.skill(folder, read_folder(source, "", folder), f"skills/{place}")
        except (BadInput, OSError) as error:
            inbox.refuse(str(root / place), error)


def _entries(connection: Connection, inbox: Arrivals) -> None:
    for path, form in entries.files_of(replace(connection, instructions=None)):
        try:
            for item in entries.items_in(HostFile(path), form) or ():
                if entries.exported_path(connection, path, item):
                    continue
                if isinstance(form, learnings.Learnings) and learnings.is_closed(item):
                    inbox.skip(f"{path.name}: {item.splitlines()[0].lstrip('# ')} was turned down")
                else:
                    inbox.memory(form.read(item), path.name)
        except (BadInput, OSError) as error:
            inbox.refuse(str(path), error)


def _auto_memory(home: Path, here: Path, served: list[str] | None, inbox: Arrivals) -> None:
    elsewhere = 0
    for folder in [*sorted(home.glob("projects/*/memory")), *places.own_auto_memory(here)]:
        is_usual = folder.is_relative_to(home / "projects")
        worked_in = _project_folder(folder.parent, here) if is_usual else None
        project = next(iter(projects.names_of(worked_in)), None) if worked_in else None
        if served and is_usual and project not in served:
            elsewhere += any(folder.rglob("*.md"))
            continue
        note = f"written for the project {folder.parent.name}" if is_usual and not project else None
        for file in sorted(folder.rglob("*.md")):
            try:
                for entry in auto_memory.entries_in(HostFile(file).text):
                    scoped = replace(
                        entry, project=None if entry.traits.is_about_the_user else project
                    )
                    inbox.memory(scoped, f"memory/{file.name}", note=note)
            except (BadInput, OSError) as error:
                inbox.refuse(str(file), error)
    if elsewhere:
        inbox.skip(f"the memory of {count(elsewhere, 'other project')}; --all-projects reads it")


def _project_folder(sessions: Path, here: Path) -> Path | None:
    """The folder's name has lost its separators, so the sessions in it are asked."""
    for candidate in (here, *here.parents):
        if re.sub("[^A-Za-z0-9]", "-", str(candidate)) == sessions.name:
            return candidate
    for transcript in sessions.glob("*.jsonl"):
        with suppress(OSError), transcript.open("rb") as lines:
            for line in islice(lines, 50):
                with suppress(ValueError, LookupError, TypeError):
                    return Path(json.loads(line)["cwd"])
    return None
