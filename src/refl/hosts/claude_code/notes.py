"""Claude Code's auto memory: a file for each memory, and MEMORY.md as their index."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from refl.hosts.writes import NoteFolder, Notes
from refl.store.files import path_below
from refl.text import split_frontmatter

if TYPE_CHECKING:
    from refl.store.entry import Entry

_TYPES = {"user": "profile", "feedback": "playbook", "project": "fact"}
_FIELD = r"""(?m)^\s*(type|description): *["']?(.*?)["']? *$"""
_INDEX_LINE = r"(?:[-*+] +)?\[[^\]]*\]\([^):]+\.md\)"


class AutoMemory(Notes):
    def __init__(self, home: Path) -> None:
        self._home = home

    def folders(self, here: Path) -> Iterator[NoteFolder]:
        for folder in sorted(self._home.glob("projects/*/memory")):
            yield NoteFolder(folder, folder.parent.name, _project_folder(folder.parent, here))
        yield from map(NoteFolder, self._named_in_settings(here))

    def holds(self, file: Path, here: Path) -> bool:
        if (path_below(self._home / "projects", file) or "").split("/")[1:2] == ["memory"]:
            return True
        project = Path(os.environ.get("CLAUDE_PROJECT_DIR") or here)
        return any(path_below(folder, file) for folder in self._named_in_settings(project))

    def entries_in(self, text: str) -> list["Entry"]:
        """A file with frontmatter is one memory. Any other is a list of notes and links."""
        from refl.formats.entry_list import bullets, unbulleted  # `holds` runs before every edit
        from refl.store.entry import Entry

        header, body = split_frontmatter(re.sub(r"\r\n?", "\n", text))
        if header is None:
            return [
                Entry(unbulleted(item)) for item in bullets(body) if not re.match(_INDEX_LINE, item)
            ]
        # Matched and not parsed: the keys may be under `metadata`, and the YAML may not be valid.
        fields = dict(re.findall(_FIELD, header))
        said = body.strip() or fields.get("description")
        return [Entry(said, _TYPES.get(fields.get("type", ""), "note"))] if said else []

    def _named_in_settings(self, project: Path) -> list[Path]:
        """The folders that take the place of `projects/*/memory`."""
        in_project = (project / ".claude" / f"settings{each}.json" for each in (".local", ""))
        folders = []
        for file in (*in_project, self._home / "settings.json"):
            with suppress(OSError, ValueError, KeyError, TypeError):
                named = json.loads(file.read_bytes())["autoMemoryDirectory"]
                folders.append(Path(os.path.expanduser(named)))
        return [folder for folder in folders if folder.is_absolute()]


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
