"""Finding Codex's rollout files."""

import glob
import json
import re
from collections.abc import Iterator
from pathlib import Path

from refl.formats.transcripts.model import Part, Record, Records, label, mapping
from refl.formats.transcripts.opening import first_line
from refl.hosts.codex import turns
from refl.hosts.interface import Sessions

_SUBAGENT = re.compile(rb'"source"\s*:\s*(?:\{\s*)?"(?:subagent|internal)"')
_NAME = re.compile(r"rollout-\d{4}-\d\d-\d\dT[\d-]{8}-(?P<thread>[^_.]+)(?P<undo>_[^.]+)?\.jsonl")


class Rollouts(Sessions):
    def find(self, home: Path) -> Iterator[tuple[Path, list[Path]]]:
        for place in (home / "sessions", home / "archived_sessions"):
            files = set(place.rglob("rollout-*.jsonl"))
            files |= {
                f for f in place.rglob("rollout-*.jsonl.zst") if f.with_suffix("") not in files
            }
            yield place, [file for file in files if not _SUBAGENT.search(first_line(file))]

    def read(self, first: Record, records: Records, path: Path | None) -> Iterator[Part] | None:
        return turns.read(records, _first_undone(path)) if turns.recognises(first) else None


def _first_undone(path: Path | None) -> int | None:
    """An undo starts a new rollout, which replaces the old one from this ordinal on."""
    if not path or not (name := _NAME.match(path.name)):
        return None
    pattern = f"rollout-*-{glob.escape(name['thread'])}_*.jsonl*"
    others = [file for folder in _folders(path.absolute()) for file in folder.glob(pattern)]
    starts = []
    for file in others:
        header = _header(file)
        if header and (not name["undo"] or _order(file, header) > _order(path, _header(path))):
            # Nothing is kept if the first turn was undone.
            starts.append(mapping(header.get("history_base")).get("end_ordinal_exclusive", 0))
    return min((start for start in starts if isinstance(start, int)), default=None)


def _folders(path: Path) -> Iterator[Path]:
    """Where a later rollout can be: beside this one, under a later day, or in the archive."""
    yield path.parent
    if len(path.parents) > 4 and (sessions := path.parents[3]).name == "sessions":
        yield from (day for day in sessions.glob("*/*/*") if day > path.parent)
        yield sessions.with_name("archived_sessions")


def _header(path: Path) -> Record:
    try:
        return mapping(mapping(json.loads(first_line(path))).get("payload"))
    except (ValueError, RecursionError):
        return {}


def _order(path: Path, header: Record) -> tuple[str, str]:
    """The name has only the second, in local time. A packed copy has the same place."""
    return label(header.get("timestamp")) or "", path.name.partition(".")[0]
