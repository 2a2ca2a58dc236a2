"""Old turns, compressed in blocks. Only their text moves, so every word stays searchable."""

import json
import sqlite3
from dataclasses import dataclass

from refl.store.database import transaction

_BLOCK_BYTES, _BLOCK_TURNS = 1_000_000, 2000  # reading one turn unpacks its whole block
_LEVEL = 12


@dataclass
class Compaction:
    turns: int = 0
    bytes_before: int = 0
    bytes_after: int = 0

    def __add__(self, other: "Compaction") -> "Compaction":
        return Compaction(**{key: n + vars(other)[key] for key, n in vars(self).items()})


class Texts:
    """Reads a turn's text from whichever tier has it."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._block: int | None = None
        self._unpacked: dict[str, str] = {}

    def of(self, row: int) -> str:
        query = "SELECT text, block FROM turns LEFT JOIN texts USING (row) WHERE row = ?"
        text, block = self._db.execute(query, (row,)).fetchone()
        if block is None:
            return str(text)
        if block != self._block:
            (data,) = self._db.execute("SELECT data FROM blocks WHERE row = ?", (block,)).fetchone()
            self._block, self._unpacked = block, _unpack(data)
        return self._unpacked[str(row)]


def compact(db: sqlite3.Connection, before: float) -> Compaction:
    """Move the turns up to a time into the archive, a block to a transaction."""
    done, last = Compaction(), 0
    while True:
        with transaction(db):
            texts = _next_block(db, last, before)
            if not texts:
                break
            size, data = sum(len(text.encode()) for text in texts.values()), _pack(texts)
            if _unpack(data) != texts:
                raise sqlite3.DatabaseError("a block did not unpack to the turns that it was given")
            block = db.execute("INSERT INTO blocks VALUES (NULL, ?, ?)", (size, data)).lastrowid
            rows = [(int(row),) for row in texts]
            db.executemany(f"UPDATE turns SET block = {block} WHERE row = ?", rows)
            db.executemany("DELETE FROM texts WHERE row = ?", rows)
        last = rows[-1][0]
        done.turns += len(rows)
        done.bytes_before += size
        done.bytes_after += len(data)
    if done.turns:
        db.execute("INSERT INTO words (words) VALUES ('optimize')")
        db.executescript("PRAGMA incremental_vacuum")  # `execute` would free one page only
    return done


def drop(db: sqlite3.Connection, rows: list[int]) -> None:
    """Pack the blocks that hold these turns again, without them. Call it inside a transaction."""
    query = """SELECT row, data FROM blocks WHERE row IN (
                   SELECT block FROM turns WHERE row IN (SELECT value FROM json_each(?)))"""
    gone = set(map(str, rows))
    for block, data in db.execute(query, (json.dumps(rows),)).fetchall():
        if texts := {row: text for row, text in _unpack(data).items() if row not in gone}:
            size = sum(len(text.encode()) for text in texts.values())
            db.execute("REPLACE INTO blocks VALUES (?, ?, ?)", (block, size, _pack(texts)))
        else:
            db.execute("DELETE FROM blocks WHERE row = ?", (block,))


def _next_block(db: sqlite3.Connection, after: int, before: float) -> dict[str, str]:
    query = """SELECT row, text FROM texts CROSS JOIN turns USING (row)
               WHERE row > ? AND time <= ? ORDER BY row LIMIT ?"""
    texts, size = {}, 0
    for row, text in db.execute(query, (after, before, _BLOCK_TURNS)):
        texts[str(row)] = text
        if (size := size + len(text)) >= _BLOCK_BYTES:
            break
    return texts


def _pack(texts: dict[str, str]) -> bytes:
    import zstandard

    compressor = zstandard.ZstdCompressor(level=_LEVEL, write_checksum=True)
    return compressor.compress(json.dumps(texts, ensure_ascii=False).encode())


def _unpack(data: bytes) -> dict[str, str]:
    import zstandard

    try:
        texts: dict[str, str] = json.loads(zstandard.decompress(data))
    except zstandard.ZstdError as error:
        damage = sqlite3.DatabaseError(f"a block of the archive is damaged ({error})")
        damage.sqlite_errorcode = sqlite3.SQLITE_CORRUPT
        raise damage from None
    return texts
