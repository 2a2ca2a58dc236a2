"""Where each host keeps its sessions."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from refl.formats.transcripts.homes import HOSTS, home_of, host_named
from refl.formats.transcripts.openclaw_index import starts_in
from refl.formats.transcripts.opening import first_line
from refl.notices import notify

_CODEX_SUBAGENT = re.compile(rb'"source"\s*:\s*(?:\{\s*)?"(?:subagent|internal)"')
_OPENCLAW_SESSION = re.compile(r".+\.jsonl(?:\.(?:reset|deleted|bak)\..+|\.zst)?")
_OPENCLAW_OTHER = re.compile(r"\.(?:trajectory|checkpoint|acp-stream)\.|\.(?:lock|tmp)$")

_Places = Iterator[tuple[Path, list[Path]]]  # each place, with the sessions in it


@dataclass
class Found:
    files: list[Path] = field(default_factory=list)  # oldest first
    looked: list[Path] = field(default_factory=list)


def find(host: str, since: datetime | None = None) -> Found:
    """The session files and databases of a host, or of `all`, that were written since then."""
    name = host_named(host, "all")
    found, written = Found(), {}
    for each in HOSTS if name == "all" else [name]:
        for place, files in _SEARCHES[each]():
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


def _claude_code() -> _Places:
    place = home_of("claude-code") / "projects"
    # Subagents' files are a level deeper, or in older versions beside the sessions.
    yield place, [file for file in place.glob("*/*.jsonl") if not file.name.startswith("agent-")]


def _codex() -> _Places:
    home = home_of("codex")
    for place in (home / "sessions", home / "archived_sessions"):
        plain = set(place.rglob("rollout-*.jsonl"))
        packed = {f for f in place.rglob("rollout-*.jsonl.zst") if f.with_suffix("") not in plain}
        yield (
            place,
            [file for file in plain | packed if not _CODEX_SUBAGENT.search(first_line(file))],
        )


def _hermes() -> _Places:
    home = home_of("hermes")
    for file in (home / "state.db", *sorted(home.glob("profiles/*/state.db"))):
        yield file, [file]


def _openclaw() -> _Places:
    place = home_of("openclaw") / "agents"
    files = list(place.glob("*/agent/openclaw-agent.sqlite"))
    for folder in place.glob("*/sessions"):
        subagents = {id for id, start in starts_in(folder).items() if start.by_agent}
        files += (
            file
            for file in folder.glob("*.jsonl*")
            if _OPENCLAW_SESSION.fullmatch(file.name)
            and not _OPENCLAW_OTHER.search(file.name)
            and file.name.partition(".jsonl")[0] not in subagents
        )
    yield place, files


_SEARCHES: dict[str, Callable[[], _Places]] = dict(
    zip(HOSTS, (_claude_code, _codex, _hermes, _openclaw), strict=True)
)
