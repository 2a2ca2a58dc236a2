"""The turns in view, in PostgreSQL."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING

from refl.recall import terms
from refl.recall.postgres import turn_terms
from refl.recall.postgres.episode_tables import SCHEMA
from refl.recall.postgres.keys import loaded, owner_of, stored
from refl.recall.postgres.turn_archive import Texts
from refl.recall.postgres.vectors import PostgresVectors
from refl.recall.query import View
from refl.recall.turns import PLACE_BITS, SPOKEN, Mention, Recorded, Turns
from refl.store.layout import Layout

if TYPE_CHECKING:
    from psycopg import Connection

_SESSIONS = """SELECT row, owner, turns, speakers, project, has_waiting OR terms_version != %s
               FROM turn_sessions"""


class PostgresTurns(Turns):
    def __init__(self, layout: Layout, db: Connection, view: View | None) -> None:
        """With no view, every turn is seen."""
        self._db, self._texts = db, Texts(db)
        self._sessions, self._owners, self._speakers = set[int](), set[int](), set[str]()
        self.count, behind = 0, defaultdict(list)
        query, values = _SESSIONS, list[object]([terms.VERSION])
        if view:
            users = ["", view.user or ""]
            query += ' WHERE owner = ANY(%s) AND "user" = ANY(%s)'
            values += [list(map(owner_of, users)), stored(users)]
        for row, owner, turns, speakers, project, is_behind in map(
            loaded, db.execute(query, values)
        ):
            if view and project and view.projects is not None and project not in view.projects:
                continue
            self.count += turns
            self._sessions.add(row)
            self._owners.add(owner)
            self._speakers.update(loaded(speakers))
            if is_behind:
                behind[owner].append(row)
        for owner, sessions in behind.items():
            turn_terms.catch_up(db, owner, sessions)
        rows, seen = f"SELECT row FROM {turn_terms.turns_of('%s')}", [[*self._sessions]]
        # Tool traffic is most of an agent's transcript, and words find it better.
        spoken, in_view = f"{rows} WHERE traits & {SPOKEN} != 0", f"row = ANY(ARRAY({rows}))"
        self.vectors = PostgresVectors(
            layout, [SCHEMA], "turn_vectors", "turns", (spoken, seen), (in_view, seen)
        )

    def at(self, rows: Iterable[int]) -> dict[int, Recorded]:
        found = self._select("turns.row = ANY(%s)", list(filter(self._sees, rows)))
        return {each.row: each for each in found}

    def with_ids(self, first: str, last: str) -> list[Recorded]:
        return self._select("turns.id BETWEEN %s AND %s", *stored([first, last]))

    def between(self, first: int, last: int) -> list[Recorded]:
        return self._select("turns.row BETWEEN %s AND %s", first, last)

    def text(self, row: int) -> str:
        return next(self._texts.of([row]))

    def mentions(self, terms: Iterable[str]) -> dict[str, list[Mention]]:
        found: dict[str, list[Mention]] = {term: [] for term in terms}
        query = """SELECT term, row, times, length FROM turn_terms
                   WHERE owner = ANY(%s) AND term = ANY(%s) ORDER BY row"""
        for term, row, times, length in self._db.execute(query, [[*self._owners], [*found]]):
            if self._sees(row):
                found[term].append((row, times, length))
        return found

    def longer_terms(self, starts: Iterable[str], most: int) -> dict[str, list[str]]:
        query = f"""SELECT start, ARRAY(
                        SELECT DISTINCT term FROM turn_terms WHERE owner = ANY(%s)
                        AND term > start AND term < start || chr(1114111) AND term !~ '[_0-9]'
                        AND row >> {PLACE_BITS} = ANY(%s::bigint[]) ORDER BY term LIMIT %s
                    ) FROM unnest(%s::text[]) AS start"""
        values = [*self._owners], [*self._sessions], most, [*starts]
        # Not prepared, since only a list that is known to the plan is searched by hash.
        return dict(self._db.execute(query, values, prepare=False).fetchall())

    def traits_during(self, start: float, end: float) -> dict[int, int]:
        query = f"SELECT row, traits FROM {turn_terms.turns_of('%s')} WHERE time BETWEEN %s AND %s"
        return dict(self._db.execute(query, [[*self._sessions], start, end]).fetchall())

    def speakers(self) -> list[str]:
        return sorted(self._speakers)

    def _sees(self, row: int) -> bool:
        return row >> PLACE_BITS in self._sessions

    def _select(self, condition: str, *values: object) -> list[Recorded]:
        return [e for e in select_turns(self._db, condition, *values) if self._sees(e.row)]


def select_turns(db: Connection, condition: str, *values: object) -> list[Recorded]:
    query = f"""SELECT turns.row, turns.id, turn, role, name, timestamp, time, length, traits,
                       block, own.* FROM turns, LATERAL (
                    SELECT id, "user", project FROM turn_sessions
                    WHERE row = turns.row >> {PLACE_BITS} OFFSET 0
                ) AS own WHERE {condition} ORDER BY turns.row"""
    return [Recorded._make(loaded(each)) for each in db.execute(query, values)]
