"""The archive's blocks in the SQLite file."""

import json
import sqlite3

from refl.recall import archive
from refl.recall.archive import Compaction, pack, size_of, unpack
from refl.store.database import transaction

_BLOCKS_KEPT = 4  # unpacked; a session that went on after a compaction is in several


class Texts:
    """Reads a turn's text from whichever tier has it."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._unpacked: dict[int, dict[int, str]] = {}

    def of(self, row: int) -> str:
        """Empty if another process has just erased it."""
        query = "SELECT text, block FROM turns LEFT JOIN texts USING (row) WHERE row = ?"
        text, block = self._db.execute(query, (row,)).fetchone() or ("", None)
        if block is None:
            return str(text)
        if block not in self._unpacked:
            if len(self._unpacked) == _BLOCKS_KEPT:
                del self._unpacked[next(iter(self._unpacked))]
            found = self._db.execute("SELECT data FROM blocks WHERE row = ?", (block,)).fetchone()
            self._unpacked[block] = unpack(found[0]) if found else {}
        return self._unpacked[block].get(row, "")


def compact(db: sqlite3.Connection, before: float) -> Compaction:
    """A block to a transaction."""
    done, last = Compaction(), 0
    while True:
        with transaction(db):
            texts = _next_block(db, last, before)
            if not texts:
                break
            size, data = size_of(texts), pack(texts)
            block = db.execute("INSERT INTO blocks VALUES (NULL, ?, ?)", (size, data)).lastrowid
            rows = [(row,) for row in texts]
            db.executemany(f"UPDATE turns SET block = {block} WHERE row = ?", rows)
            db.executemany("DELETE FROM texts WHERE row = ?", rows)
        last = max(texts)
        done += Compaction(len(texts), size, len(data))
    if done.turns:
        db.execute("INSERT INTO words (words) VALUES ('optimize')")
        db.executescript("PRAGMA incremental_vacuum")  # `execute` would free one page only
    return done


def drop(db: sqlite3.Connection, rows: list[int]) -> None:
    """Pack the blocks that hold these turns again, without them. Call it inside a transaction."""
    query = """SELECT row, data FROM blocks WHERE row IN (
                   SELECT block FROM turns WHERE row IN (SELECT value FROM json_each(?)))"""
    gone = set(rows)
    for block, data in db.execute(query, (json.dumps(rows),)).fetchall():
        if texts := {row: text for row, text in unpack(data).items() if row not in gone}:
            db.execute("REPLACE INTO blocks VALUES (?, ?, ?)", (block, size_of(texts), pack(texts)))
        else:
            db.execute("DELETE FROM blocks WHERE row = ?", (block,))


def _next_block(db: sqlite3.Connection, after: int, before: float) -> dict[int, str]:
    query = """SELECT row, text FROM texts CROSS JOIN turns USING (row)
               WHERE row > ? AND time <= ? ORDER BY row LIMIT ?"""
    texts, size = {}, 0
    for row, text in db.execute(query, (after, before, archive.BLOCK_TURNS)):
        texts[row] = text
        if (size := size + len(text)) >= archive.BLOCK_BYTES:
            break
    return texts
