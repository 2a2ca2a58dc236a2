"""How far `learn` has read, and how it judged each session. Losing this only repeats work.

Turns are known by content and not by offset, since hosts rewrite, branch, compact and move files.
"""

import json
import sqlite3
from collections.abc import Callable, Iterable
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path

from refl.formats.transcripts.model import Transcript, Turn
from refl.learn.signals.outcome import Evaluation
from refl.recall.user_scope import UserScope
from refl.store.change import now
from refl.store.database import open_cache, record, recorded, transaction
from refl.store.layout import Layout

FILE = "learn-1.sqlite"
_SCHEMA = """
CREATE TABLE IF NOT EXISTS files (path BLOB PRIMARY KEY, version TEXT) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS turns (mark INTEGER PRIMARY KEY);
CREATE TABLE IF NOT EXISTS sessions (session TEXT, user TEXT, time TEXT, evaluation TEXT,
    PRIMARY KEY (session, user)) WITHOUT ROWID;
"""


def marks_of(piece: Transcript, reader: str) -> list[int]:
    """A number for each turn. By content, so that a file may be moved, rewritten or archived."""
    seeds = (repr((reader, piece.session, piece.user, t.id, t.role, t.text)) for t in piece.turns)
    return [int.from_bytes(blake2b(s.encode(), digest_size=8).digest(), signed=True) for s in seeds]


class Bookmarks:
    """In local state. For a layout with a database, this gives a `SharedBookmarks`."""

    def __new__(cls, layout: Layout) -> "Bookmarks":
        from refl.learn.shared_bookmarks import SharedBookmarks

        return object.__new__(SharedBookmarks if layout.database else cls)

    def __init__(self, layout: Layout) -> None:
        file = layout.state / FILE
        written = file.stat().st_mtime if file.exists() else 0

        def note_first_opening(db: sqlite3.Connection) -> None:
            if not recorded(db, "inherited"):
                with suppress(sqlite3.OperationalError):  # a read-only one can still be listed
                    record(db, "inherited", str(written))

        self._db = open_cache(file, _SCHEMA, note_first_opening)

    def close(self) -> None:
        self._db.close()

    def inherited_at(self) -> float:
        """When a version that did not note its purges last wrote here; 0 if none did."""
        return float(recorded(self._db, "inherited") or 0)

    def is_unchanged(self, file: Path, *versions: str) -> bool:
        """Whether the file was last read as one of these."""
        row = self._db.execute(
            "SELECT version FROM files WHERE path = ?", (bytes(file),)
        ).fetchone()
        return bool(row) and row[0] in versions

    def set_version(self, file: Path, version: str) -> None:
        self._begin()
        self._db.execute("REPLACE INTO files VALUES (?, ?)", (bytes(file), version))

    def already_read(self, marks: list[int]) -> set[int]:
        query = "SELECT mark FROM json_each(?) JOIN turns ON mark = value"
        return {mark for (mark,) in self._db.execute(query, (json.dumps(marks),))}

    def read_among(self, piece: Transcript) -> list[Turn]:
        """The turns that the rules or a model have read."""
        marks = marks_of(piece, "rules"), marks_of(piece, "model")
        done = self.already_read(marks[0] + marks[1])
        return [turn for turn, *own in zip(piece.turns, *marks, strict=True) if done & set(own)]

    def add(self, marks: Iterable[int], evaluations: list[Evaluation]) -> None:
        self._begin()
        self._db.executemany("INSERT OR IGNORE INTO turns VALUES (?)", ((m,) for m in marks))
        for each in evaluations:
            row = each.session, each.user or "", now(), json.dumps(each.to_json())
            self._db.execute("REPLACE INTO sessions VALUES (?, ?, ?, ?)", row)

    def save(self) -> None:
        """Until this is called, only this run sees what it added and the versions that it set."""
        self._db.commit()

    def erase(self, is_meant: Callable[[str, str], bool]) -> None:
        """The marks stay: they tell how far a session without timestamps was purged."""
        keys = self._db.execute("SELECT session, user FROM sessions").fetchall()
        meant = [key for key in keys if is_meant(*key)]
        with transaction(self._db):
            self._db.executemany("DELETE FROM sessions WHERE session = ? AND user = ?", meant)
            self._db.execute("DELETE FROM files")  # their names are those of sessions
        self._db.execute("VACUUM")

    def evaluation(self, session: str, user: str | None) -> Evaluation | None:
        query = "SELECT evaluation FROM sessions WHERE session = ? AND user = ?"
        row = self._db.execute(query, (session, user or "")).fetchone()
        return Evaluation.from_json(json.loads(row[0])) if row else None

    def evaluations(self, limit: int | None, scope: UserScope | None = None) -> list[Evaluation]:
        query = "SELECT evaluation FROM sessions WHERE ? OR user IN ('', ?) ORDER BY time DESC"
        rows = self._db.execute(f"{query} LIMIT ?", (not scope, scope and scope.user, limit or -1))
        return [Evaluation.from_json(json.loads(row[0])) for row in rows]

    def _begin(self) -> None:
        if not self._db.in_transaction:
            self._db.execute("BEGIN IMMEDIATE")
