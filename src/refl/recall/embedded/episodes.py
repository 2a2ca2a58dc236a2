"""Recorded turns and histories in the SQLite file."""

import json
import sqlite3
from collections.abc import Collection, Iterator, Sequence

from refl.recall.archive import Compaction
from refl.recall.embedded import archive, words
from refl.recall.embedded.owners import owned_by
from refl.recall.embedded.turns import EmbeddedTurns, select_turns
from refl.recall.episode_store import Episodes, Item, NewTurn, Part, Piece, Session, Size
from refl.recall.query import View
from refl.recall.turn_facts import Facts, first_facts, is_speaker
from refl.recall.turns import PLACE_BITS, Recorded, Turns, rows_of
from refl.store.database import transaction

_AMONG = "IN (SELECT value FROM json_each(?))"
_OWN = "session = ? AND user = ?"
_SESSIONS = f"""SELECT row, id, user, project, (
                    SELECT time FROM turns WHERE turns.row < (sessions.row + 1) << {PLACE_BITS}
                    ORDER BY turns.row DESC LIMIT 1
                ) FROM sessions"""


class EmbeddedEpisodes(Episodes):
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db, self._texts = db, archive.Texts(db)
        words.index_for_this_version(db)

    def add(self, pieces: Sequence[Piece]) -> list[NewTurn]:
        # Finding the terms is most of the work, so other writers do not wait for it.
        facts = {t.id: first_facts(t.role, t.text) for each in pieces for t in each.turns}
        added = []
        with transaction(self._db):
            for piece in pieces:
                known = {each.id for each in self.with_ids([t.id for t in piece.turns])}
                if new := [each for each in piece.turns if each.id not in known]:
                    rows = dict(enumerate(new, self._reserve(piece, len(new))))
                    for row, turn in rows.items():
                        self._insert(row, turn, facts[turn.id])
                    words.add(self._db, {row: facts[turn.id] for row, turn in rows.items()})
                    added += new
        return added

    def searched(self, view: View | None) -> Turns:
        words.index_waiting(self._db)
        return EmbeddedTurns(self._db, view)

    def sessions(self, folders: Collection[str] | None = None) -> list[Session]:
        return self._sessions(owned_by(self._db, folders))

    def sessions_named(self, id: str, user: str | None = None) -> list[Session]:
        if user is None:
            return self._sessions("id = ?", id)
        return self._sessions("id = ? AND user = ?", id, user)

    def turns_of(self, session: Session) -> list[Recorded]:
        return select_turns(self._db, "turns.row BETWEEN ? AND ?", *rows_of(session.row))

    def with_ids(self, ids: Collection[str]) -> list[Recorded]:
        return select_turns(self._db, f"turns.id {_AMONG}", json.dumps([*ids]))

    def read(self, turns: Sequence[Recorded]) -> Iterator[tuple[Recorded, str]]:
        return ((each, self._texts.of(each.row)) for each in turns)

    def erase(self, ids: Collection[str], items: Collection[int] = ()) -> None:
        self._db.execute("PRAGMA secure_delete = ON")
        with transaction(self._db):
            self._db.execute(f"DELETE FROM history WHERE row {_AMONG}", (json.dumps([*items]),))
            if rows := [each.row for each in self.with_ids(ids)]:
                self._drop(rows)
        self._texts = archive.Texts(self._db)  # a new block may get an erased one's row
        self._db.execute("VACUUM")  # earlier writes may have left copies in unused space

    def compact(self, before: float) -> Compaction:
        return archive.compact(self._db, before)

    def sizes(self) -> tuple[Size, Size]:
        queries = (
            "SELECT count(*), total(length(CAST(text AS BLOB))) FROM texts",
            "SELECT count(block), (SELECT total(length(data)) FROM blocks) FROM turns",
        )
        recent, archived = (Size(*map(int, self._db.execute(q).fetchone())) for q in queries)
        return recent, archived

    def items(self, folders: Collection[str] | None = None) -> list[Item]:
        return self._items(f"{owned_by(self._db, folders)} ORDER BY row")

    def newest_items(self, part: Part, limit: int | None) -> list[Item]:
        most = -1 if limit is None else limit
        return self._items(f"{_OWN} ORDER BY row DESC LIMIT ?", *part, most)[::-1]

    def add_items(self, part: Part, items: Sequence[str]) -> list[int]:
        insert = "INSERT INTO history VALUES (NULL, ?, ?, ?)"
        with transaction(self._db):
            return [self._db.execute(insert, (*part, each)).lastrowid or 0 for each in items]

    def take_items(self, part: Part, limit: int | None) -> list[str]:
        with transaction(self._db):
            taken = self.newest_items(part, limit)
            self._db.executemany("DELETE FROM history WHERE row = ?", [(e.row,) for e in taken])
        return [each.json for each in taken]

    def _sessions(self, condition: str, *values: str) -> list[Session]:
        query = f"{_SESSIONS} WHERE {condition} ORDER BY row"
        return list(map(Session._make, self._db.execute(query, values)))

    def _items(self, condition: str, *values: object) -> list[Item]:
        found = self._db.execute(f"SELECT * FROM history WHERE {condition}", values)
        return [Item(row, Part(session, user), item) for row, session, user, item in found]

    def _reserve(self, piece: Piece, turns: int) -> int:
        """The first of so many rows at the end of its session."""
        self._db.execute("INSERT OR IGNORE INTO sessions (id, user) VALUES (?, ?)", piece.part)
        query = "SELECT row, turns FROM sessions WHERE id = ? AND user = ?"
        session, place = self._db.execute(query, piece.part).fetchone()
        update = "UPDATE sessions SET turns = ?, project = ifnull(project, ?) WHERE row = ?"
        self._db.execute(update, (place + turns, piece.project, session))
        return rows_of(session)[0] + int(place)

    def _insert(self, row: int, turn: NewTurn, facts: Facts) -> None:
        *head, text = turn
        values = row, *head, facts.length, facts.traits
        self._db.execute("INSERT INTO turns VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, NULL)", values)
        self._db.execute("INSERT INTO texts VALUES (?, ?)", (row, text))
        if is_speaker(turn.name, facts.traits):
            speaker = row >> PLACE_BITS, turn.name
            self._db.execute("INSERT OR IGNORE INTO speakers VALUES (?, ?)", speaker)

    def _drop(self, rows: list[int]) -> None:
        db = self._db
        words.remove(db, rows)
        archive.drop(db, rows)
        for table in ("turns", "texts", "vectors"):
            db.execute(f"DELETE FROM {table} WHERE row {_AMONG}", (json.dumps(rows),))
        for session in {row >> PLACE_BITS for row in rows}:
            span = rows_of(session)
            names = "SELECT name FROM turns WHERE row BETWEEN ? AND ? AND name IS NOT NULL"
            forgotten = f"DELETE FROM speakers WHERE session = ? AND name NOT IN ({names})"
            db.execute(forgotten, (session, *span))
            if not db.execute("SELECT 1 FROM turns WHERE row BETWEEN ? AND ?", span).fetchone():
                db.execute("DELETE FROM sessions WHERE row = ?", (session,))
