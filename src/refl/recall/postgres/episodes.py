"""Recorded turns and histories in PostgreSQL."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from refl.recall import terms
from refl.recall.archive import Compaction
from refl.recall.episode_store import Episodes, Item, NewTurn, Part, Piece, Session, Size
from refl.recall.postgres import turn_archive, turn_terms
from refl.recall.postgres.episode_tables import writing
from refl.recall.postgres.keys import digest_of, loaded, owned_by, owner_of, stored
from refl.recall.postgres.turns import PostgresTurns, select_turns
from refl.recall.query import View
from refl.recall.turn_facts import Facts, first_facts, is_speaker
from refl.recall.turns import PLACE_BITS, Recorded, Turns, rows_of
from refl.store.layout import Layout

if TYPE_CHECKING:
    from psycopg import Connection

_SESSIONS = f"""SELECT row, id, "user", project, (
                    SELECT time FROM turns WHERE turns.row < (own.row + 1) << {PLACE_BITS}
                    ORDER BY turns.row DESC LIMIT 1
                ) FROM turn_sessions AS own"""
# A session whose turns two versions have indexed has no version, so either indexes it again.
_RESERVE = """
INSERT INTO turn_sessions AS own
    (part, owner, id, "user", project, turns, terms_version, has_waiting, speakers)
VALUES (%s, %s, %s, %s, %s, %s, %s, %s, %s) ON CONFLICT (part) DO UPDATE SET
    project = coalesce(own.project, excluded.project), turns = own.turns + excluded.turns,
    terms_version = CASE own.terms_version WHEN excluded.terms_version THEN own.terms_version
                    ELSE '' END,
    has_waiting = own.has_waiting OR excluded.has_waiting,
    speakers = ARRAY(SELECT DISTINCT unnest(own.speakers || excluded.speakers))
RETURNING row, turns"""
_NEW_TURNS = "COPY turns (row, id, turn, role, name, timestamp, time, text, length, traits)"
_NEWEST_ITEMS = "owner = %s AND part = %s ORDER BY row DESC LIMIT %s"


class PostgresEpisodes(Episodes):
    def __init__(self, layout: Layout, db: Connection) -> None:
        self._layout, self._db, self._texts = layout, db, turn_archive.Texts(db)

    def add(self, pieces: Sequence[Piece]) -> list[NewTurn]:
        # Finding the terms is most of the work, so other writers do not wait for it.
        facts = {t.id: first_facts(t.role, t.text) for each in pieces for t in each.turns}
        added = []
        for owner, own in groupby(pieces, lambda each: owner_of(each.part.user)):
            with writing(self._db, owner):
                for piece in own:
                    known = {each.id for each in self.with_ids([t.id for t in piece.turns])}
                    if new := [each for each in piece.turns if each.id not in known]:
                        self._append(owner, piece, [(each, facts[each.id]) for each in new])
                        added += new
        return added

    def searched(self, view: View | None) -> Turns:
        return PostgresTurns(self._layout, self._db, view)

    def sessions(self, folders: Collection[str] | None = None) -> list[Session]:
        return self._sessions(owned_by(folders))

    def sessions_named(self, id: str, user: str | None = None) -> list[Session]:
        if user is None:
            return self._sessions("hashtext(id) = hashtext(%s) AND id = %s", id, id)
        return self._sessions("part = %s", digest_of(id, user))

    def turns_of(self, session: Session) -> list[Recorded]:
        return select_turns(self._db, "turns.row BETWEEN %s AND %s", *rows_of(session.row))

    def with_ids(self, ids: Collection[str]) -> list[Recorded]:
        return select_turns(self._db, "turns.id = ANY(%s)", stored(ids))

    def read(self, turns: Sequence[Recorded]) -> Iterator[tuple[Recorded, str]]:
        return zip(turns, self._texts.of([each.row for each in turns]), strict=True)

    def erase(self, ids: Collection[str], items: Collection[int] = ()) -> None:
        self._db.execute("DELETE FROM history_items WHERE row = ANY(%s)", [[*items]])
        by_owner = defaultdict(list)
        for each in self.with_ids(ids):
            by_owner[owner_of(each.user)].append(each.row)
        for owner, rows in by_owner.items():
            with writing(self._db, owner):
                turn_terms.remove(self._db, owner, rows)
                turn_archive.drop(self._db, rows)
                self._db.execute("DELETE FROM turns WHERE row = ANY(%s)", [rows])
                for session in {row >> PLACE_BITS for row in rows}:
                    self._settle(session)

    def compact(self, before: float) -> Compaction:
        return turn_archive.compact(self._db, before)

    def sizes(self) -> tuple[Size, Size]:
        query = """SELECT count(text), sum(octet_length(text)), count(block),
                          (SELECT sum(octet_length(data)) FROM turn_blocks) FROM turns"""
        found = [each or 0 for row in self._db.execute(query) for each in row]
        return Size(*found[:2]), Size(*found[2:])

    def items(self, folders: Collection[str] | None = None) -> list[Item]:
        return self._items(f"{owned_by(folders)} ORDER BY row")

    def newest_items(self, part: Part, limit: int | None) -> list[Item]:
        return self._items(_NEWEST_ITEMS, *_keys_of(part), limit)[::-1]

    def add_items(self, part: Part, items: Sequence[str]) -> list[int]:
        insert = """INSERT INTO history_items (owner, part, session, "user", item)
                    SELECT %s, %s, %s, %s, unnest(%s::text[]) RETURNING row"""
        with writing(self._db, owner_of(part.user)):  # so that two calls' items do not mix
            added = self._db.execute(insert, [*_keys_of(part), *stored(part), stored(items)])
            return [row for (row,) in added]

    def take_items(self, part: Part, limit: int | None) -> list[str]:
        with writing(self._db, owner_of(part.user)):
            taken = self.newest_items(part, limit)
            self.erase((), [each.row for each in taken])
        return [each.json for each in taken]

    def _sessions(self, condition: str, *values: object) -> list[Session]:
        query = f"{_SESSIONS} WHERE {condition} ORDER BY row"
        return [Session._make(loaded(each)) for each in self._db.execute(query, stored(values))]

    def _items(self, condition: str, *values: object) -> list[Item]:
        query = f'SELECT row, session, "user", item FROM history_items WHERE {condition}'
        found = map(loaded, self._db.execute(query, values))
        return [Item(row, Part(session, user), item) for row, session, user, item in found]

    def _append(self, owner: int, piece: Piece, new: list[tuple[NewTurn, Facts]]) -> None:
        speakers = {turn.name for turn, facts in new if is_speaker(turn.name, facts.traits)}
        has_waiting = any(facts.length is None for _, facts in new)
        names = stored([*piece.part, piece.project])
        values = digest_of(*piece.part), owner, *names, len(new), terms.VERSION, has_waiting
        ((session, turns),) = self._db.execute(_RESERVE, [*values, stored(speakers)])
        rows = dict(enumerate(new, rows_of(session)[0] + turns - len(new)))
        with self._db.cursor().copy(f"{_NEW_TURNS} FROM STDIN") as copy:
            for row, (turn, facts) in rows.items():
                copy.write_row([row, *stored(turn), facts.length, facts.traits])
        turn_terms.add(self._db, owner, {row: facts for row, (_, facts) in rows.items()})

    def _settle(self, session: int) -> None:
        """A session keeps no name that only its erased turns had, and goes with the last one."""
        query = "SELECT DISTINCT name, traits FROM turns WHERE row BETWEEN %s AND %s"
        if left := self._db.execute(query, rows_of(session)).fetchall():
            speakers = list({name for name, traits in left if is_speaker(name, traits)})
            update = "UPDATE turn_sessions SET speakers = %s WHERE row = %s"
            self._db.execute(update, [speakers, session])
        else:
            self._db.execute("DELETE FROM turn_sessions WHERE row = %s", [session])


def _keys_of(part: Part) -> tuple[int, object]:
    return owner_of(part.user), digest_of(*part)
