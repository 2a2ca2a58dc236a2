"""Finding the hosts' sessions."""

import os
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from refl.hosts import registry
from refl.notices import notify


@dataclass
class Found:
    files: list[Path] = field(default_factory=list)  # oldest first
    looked: list[Path] = field(default_factory=list)


def find(host: str, since: datetime | None = None) -> Found:
    """The session files and databases of a host, or of `all`, that were written since then."""
    name = registry.named(host, "all")
    found, written = Found(), {}
    for each in registry.every() if name == "all" else [registry.get(name)]:
        for place, files in each.sessions().find(each.home()):
            found.looked.append(place)
            if os.path.exists(place) and not os.access(place, os.R_OK):
                notify(f"Cannot look for sessions in {place}: permission denied.")
            for file in filter(os.path.isfile, files):
                if states := _states(file):
                    written[file] = max(state.st_mtime for state in states)
    recent = (file for file in written if not since or written[file] >= since.timestamp())
    found.files = sorted(recent, key=lambda file: (written[file], file))
    return found


def version_of(path: Path) -> str:
    """A string that changes whenever the content may have."""
    if not os.path.isfile(path):
        return os.urandom(8).hex()  # a pipe never holds the same twice
    return " ".join(f"{state.st_size}:{state.st_mtime_ns}" for state in _states(path))


def _states(path: Path) -> list[os.stat_result]:
    """Of a file and its write-ahead log, unless empty: merely reading a database makes a log."""
    states = []
    for each in (path, f"{os.path.realpath(path)}-wal"):
        try:
            states.append(os.stat(each))
        except OSError:
            continue
    return [state for state in states if state.st_size]
