"""The archive's blocks in PostgreSQL. A block holds one user's turns only."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

from refl.recall import archive
from refl.recall.archive import Compaction, pack, size_of, unpack
from refl.recall.postgres.episode_tables import writing
from refl.recall.turns import PLACE_BITS
from refl.store.postgres import unescaped

if TYPE_CHECKING:
    from psycopg import Connection

_ROWS_AT_ONCE = 100


class Texts:
    """Reads turns' texts from whichever tier has them."""

    def __init__(self, db: Connection) -> None:
        self._db = db
        self._block: int | None = None
        self._unpacked: dict[int, str] = {}

    def of(self, rows: list[int]) -> Iterator[str]:
        """Empty for one that another process has just erased."""
        query = "SELECT row, text, block FROM turns WHERE row = ANY(%s)"
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            some = rows[start : start + _ROWS_AT_ONCE]
            found = {row: (text, block) for row, text, block in self._db.execute(query, [some])}
            for row in some:
                text, block = found.get(row, ("", None))
                yield unescaped(text) if block is None else self._in(block).get(row, "")

    def _in(self, block: int) -> dict[int, str]:
        if block != self._block:
            self._block, self._unpacked = block, _texts_in(self._db, block)
        return self._unpacked


def compact(db: Connection, before: float) -> Compaction:
    query = f"""SELECT owner, array_agg(turns.row), array_agg(octet_length(text))
                FROM turns JOIN turn_sessions AS own ON own.row = turns.row >> {PLACE_BITS}
                WHERE block IS NULL AND time <= %s GROUP BY owner"""
    done = Compaction()
    for owner, rows, sizes in db.execute(query, [before]):
        for some in _in_blocks(sorted(zip(rows, sizes, strict=True))):
            with writing(db, owner):
                done += _move(db, some)
    return done


def drop(db: Connection, rows: Collection[int]) -> None:
    """Pack the blocks that hold these turns again, without them. Call it while `writing`."""
    query = "SELECT DISTINCT block FROM turns WHERE row = ANY(%s) AND block IS NOT NULL"
    gone = set(rows)
    for (block,) in db.execute(query, [[*rows]]):
        if texts := {row: text for row, text in _texts_in(db, block).items() if row not in gone}:
            db.execute("UPDATE turn_blocks SET data = %s WHERE row = %s", [pack(texts), block])
        else:
            db.execute("DELETE FROM turn_blocks WHERE row = %s", [block])


def _texts_in(db: Connection, block: int) -> dict[int, str]:
    found = db.execute("SELECT data FROM turn_blocks WHERE row = %s", [block], binary=True)
    return next((unpack(data) for (data,) in found), {})


def _in_blocks(sizes: list[tuple[int, int]]) -> Iterator[list[int]]:
    rows, total = list[int](), 0
    for row, size in sizes:
        rows.append(row)
        if (total := total + size) >= archive.BLOCK_BYTES or len(rows) == archive.BLOCK_TURNS:
            yield rows
            rows, total = [], 0
    if rows:
        yield rows


def _move(db: Connection, rows: list[int]) -> Compaction:
    query = "SELECT row, text FROM turns WHERE row = ANY(%s) AND block IS NULL ORDER BY row"
    if not (texts := {row: unescaped(text) for row, text in db.execute(query, [rows])}):
        return Compaction()  # another process was first
    move = """WITH new AS (INSERT INTO turn_blocks (data) VALUES (%s) RETURNING row)
              UPDATE turns SET text = NULL, block = (SELECT row FROM new) WHERE row = ANY(%s)"""
    data = pack(texts)
    db.execute(move, [data, [*texts]])
    return Compaction(len(texts), size_of(texts), len(data))
