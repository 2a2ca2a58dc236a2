"""What instruction files say, as keys. A file is parsed again only when its text has changed."""

from __future__ import annotations

import json
import os
import sqlite3
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from refl.errors import BadInput
from refl.instructions import files
from refl.instructions.files import Source
from refl.recall.table import Indexed
from refl.store.database import record, recorded, transaction
from refl.store.files import sha256
from refl.store.project import names_of
from refl.store.repository import find_repository
from refl.version import __version__

if TYPE_CHECKING:
    from refl.hosts.interface import Host, Limit


class AlreadyRead:
    """The entries that a host, at work in a folder, gets from its own instruction files."""

    def __init__(
        self, db: sqlite3.Connection, host: Host, folder: Path, also: Iterable[Path] = ()
    ) -> None:
        """`db` is a store's index. `also` has further files that the host is known to read."""
        self._db, self._host, self._also = db, host, list(also)
        self._folder = Path(os.path.realpath(folder))
        self._top = found[0] if (found := find_repository(self._folder)) else self._folder
        self._by_folder: dict[Path, set[str]] = {}

    def has(self, entry: Indexed) -> bool:
        if entry.is_skill:
            return False
        folders = [self._top, self._folder]
        if entry.source and self._host.loads_nested_instructions:
            folders.append((self._top / entry.source.partition(" ")[2]).parent)
        keys = entry.keys.split()
        return any(not self._keys_for(each).isdisjoint(keys) for each in folders)

    def has_where_it_holds(self, entry: Indexed) -> bool:
        """For an export to all projects. Another project's file is known only by its name."""
        if not entry.source or entry.project in (None, *names_of(self._top)):
            return self.has(entry)
        return self._top / entry.source.partition(" ")[2] in self._host.instruction_files(self._top)

    def _keys_for(self, folder: Path) -> set[str]:
        if folder not in self._by_folder:
            paths = dict.fromkeys([*self._host.instruction_files(folder), *self._also])
            sources = [files.source_at(each, self._top) for each in paths if os.path.isfile(each)]
            if self._host.follows_imports:
                sources = files.with_imports(sources, self._top)
            found = (keys_in(self._db, e, self._host.instructions_limit(e.path)) for e in sources)
            self._by_folder[folder] = {key for keys in found for key in keys or ()}
        return self._by_folder[folder]


def keys_in(db: sqlite3.Connection, source: Source, limit: Limit | None = None) -> set[str] | None:
    """Of the rules that end within `limit`. None if the file cannot be read."""
    try:
        text = source.read()
    except (BadInput, OSError):
        return None
    note = json.dumps(["instructions", str(source.path), source.folder])
    stamp = f"{__version__} {sha256(text.encode(errors='replace'))}"
    kept_stamp, _, kept = recorded(db, note).partition("\n")
    last_lines: dict[str, int] = json.loads(kept) if kept_stamp == stamp else _parsed(source, text)
    if kept_stamp != stamp:
        with suppress(sqlite3.OperationalError), transaction(db):  # state may be read-only
            record(db, note, f"{stamp}\n{json.dumps(last_lines)}")
    if not limit or (part := limit.read_part(text)) == text:
        return set(last_lines)
    whole_lines = part.count("\n")
    return {key for key, line in last_lines.items() if line <= whole_lines}


def _parsed(source: Source, text: str) -> dict[str, int]:
    from refl.instructions import statements  # loads a parser for Markdown

    found = reversed(statements.read(source, text).statements)
    return {key: each.last_line for each in found for key in (*each.keys, f"own {each.key}")}


def is_still_stated(db: sqlite3.Connection, entry: Indexed, top: Path) -> bool:
    """By the file that it was imported from, or by another to which the rule has moved."""
    key, _, name = (entry.source or "").partition(" ")
    source = files.source_at(top / os.path.expanduser(name), top)
    is_here = os.path.lexists(source.path)
    if not is_here and source.is_personal and (top / ".git").is_file():
        return True  # a linked work tree lacks the files that git ignores
    keys = keys_in(db, source) if is_here else set()
    wanted = {f"own {key}", *entry.keys.split()}
    if keys is None or wanted & keys:  # of a file that cannot be read, nothing is known
        return True
    return any(set(entry.keys.split()) & (keys_in(db, e) or set()) for e in files.at_top(top))
