"""What started each of OpenClaw's sessions. Its records do not say."""

import json
import re
from pathlib import Path
from typing import NamedTuple

from refl.formats.transcripts.model import label, mapping

_PROGRAM_KEY = re.compile(r"(?:agent:[^:]*:)?hook:|(?:.*:)?cron:")


class Start(NamedTuple):
    by_agent: bool = False
    by_program: bool = False  # a schedule, a webhook or an inbound email


UNKNOWN = Start()


def start_of(key: str, external_source: object) -> Start:
    return Start(":subagent:" in key, bool(external_source or _PROGRAM_KEY.match(key)))


def start_of_file(path: Path) -> Start:
    return starts_in(path.parent).get(path.name.partition(".jsonl")[0], UNKNOWN)


def starts_in(folder: Path) -> dict[str | None, Start]:
    """By session id, from the index beside the session files."""
    try:
        index = mapping(json.loads((folder / "sessions.json").read_bytes()))
    except (OSError, ValueError, RecursionError):
        return {}
    return {
        label(entry.get("sessionId")): start_of(key, entry.get("hookExternalContentSource"))
        for key, entry in index.items()
        if isinstance(entry, dict)
    }
