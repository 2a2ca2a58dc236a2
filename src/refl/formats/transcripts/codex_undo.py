"""Codex's undo starts a new rollout for the thread, and leaves the undone turns in the old one."""

import glob
import json
import re
from collections.abc import Iterator
from pathlib import Path

from refl.formats.transcripts.model import Record, label, mapping
from refl.formats.transcripts.opening import first_line

_NAME = re.compile(r"rollout-\d{4}-\d\d-\d\dT[\d-]{8}-(?P<thread>[^_.]+)(?P<undo>_[^.]+)?\.jsonl")


def first_undone(path: Path) -> int | None:
    """The ordinal from which later rollouts replace this one, if any do."""
    if not (name := _NAME.match(path.name)):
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
