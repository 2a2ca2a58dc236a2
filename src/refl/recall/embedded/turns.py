"""The turns in view, in the SQLite file."""

import json
import sqlite3
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property

from refl.recall.embedded.archive import Texts
from refl.recall.query import View
from refl.recall.turn_facts import facts_of
from refl.recall.turns import PLACE_BITS, SPOKEN, Mention, Recorded, Turns
from refl.recall.vector_store import SqliteVectors

_SMALL_PART, _MOST_TERMS_READ = 0.01, 100_000
_DIGITS = frozenset("_0123456789")
# For FROM. It reads no turn that is out of view.
_ROWS_SEEN = f"""seen CROSS JOIN turns
                 ON row BETWEEN session << {PLACE_BITS} AND (session + 1 << {PLACE_BITS}) - 1"""


class EmbeddedTurns(Turns):
    def __init__(self, db: sqlite3.Connection, view: View | None) -> None:
        """With no view, every turn is seen."""
        self._db, self._texts = db, Texts(db)
        db.execute("CREATE TEMP TABLE seen (session INTEGER PRIMARY KEY, turns INTEGER)")
        user, projects = (view.user, view.projects) if view else (None, None)
        whose = "user IN ('', ?1)" if view else "1"
        db.execute(
            f"""INSERT INTO seen SELECT row, turns FROM sessions WHERE {whose}
                AND (?2 OR project IS NULL OR project IN (SELECT value FROM json_each(?3)))""",
            (user, projects is None, json.dumps(projects or [])),
        )
        self.count = int(db.execute("SELECT total(turns) FROM seen").fetchone()[0])
        rows = f"SELECT row FROM {_ROWS_SEEN}"
        # Tool traffic is most of an agent's transcript, and words find it better.
        spoken = f"{rows} WHERE traits & {SPOKEN}"
        self.vectors = SqliteVectors(db, (spoken, ()), (f"row IN ({rows})", ()))

    def at(self, rows: Iterable[int]) -> dict[int, Recorded]:
        found = self._select("turns.row IN (SELECT value FROM json_each(?))", json.dumps([*rows]))
        return {each.row: each for each in found}

    def with_ids(self, first: str, last: str) -> list[Recorded]:
        return self._select("turns.id BETWEEN ? AND ?", first, last)

    def between(self, first: int, last: int) -> list[Recorded]:
        return self._select("turns.row BETWEEN ? AND ?", first, last)

    def text(self, row: int) -> str:
        return self._texts.of(row)

    def mentions(self, terms: Iterable[str]) -> dict[str, list[Mention]]:
        if self._few is not None:
            return {term: self._few.get(term, []) for term in terms}
        query = f"""SELECT row, times, length FROM (
                        SELECT doc, count(*) AS times FROM mentions WHERE term = ? GROUP BY doc
                    ) CROSS JOIN turns ON row = doc WHERE {_seen("doc")}"""
        return {term: self._db.execute(query, (term,)).fetchall() for term in terms}

    def longer_terms(self, starts: Iterable[str], most: int) -> dict[str, list[str]]:
        if self._few is not None:
            plain = sorted(filter(_DIGITS.isdisjoint, self._few))
            ends = {s: (bisect(plain, s), bisect(plain, f"{s}\U0010ffff")) for s in starts}
            return {start: plain[first:last][:most] for start, (first, last) in ends.items()}
        query = f"""SELECT term FROM vocabulary WHERE term > ?1 AND term < ?1 || char(1114111)
                    AND term NOT GLOB '*[_0-9]*' AND EXISTS (
                        SELECT 1 FROM mentions WHERE term = vocabulary.term AND {_seen("doc")}
                    ) LIMIT ?2"""
        return {each: [t for (t,) in self._db.execute(query, (each, most))] for each in starts}

    def traits_during(self, start: float, end: float) -> dict[int, int]:
        query = f"SELECT row, traits FROM {_ROWS_SEEN} WHERE +time BETWEEN ? AND ?"
        return dict(self._db.execute(query, (start, end)))

    def speakers(self) -> list[str]:
        query = "SELECT DISTINCT name FROM speakers WHERE session IN (SELECT session FROM seen)"
        return sorted(name for (name,) in self._db.execute(query))

    @cached_property
    def _few(self) -> dict[str, list[Mention]] | None:
        """All mentions, if the view is so small a part that its texts are quicker to read.

        FTS5 reads every user's mentions of a term.
        """
        (everyones,) = self._db.execute("SELECT total(turns) FROM sessions").fetchone()
        if self.count > everyones * _SMALL_PART:
            return None
        turns = self._db.execute(f"SELECT row, role, length FROM {_ROWS_SEEN}").fetchall()
        if sum(length or 0 for *_, length in turns) > _MOST_TERMS_READ:
            return None
        found = defaultdict(list)
        for row, role, length in turns:
            own = facts_of(role, self.text(row)).terms.split() if length else []
            for term, times in Counter(own).items():
                found[term].append((row, times, length))
        return found

    def _select(self, condition: str, *values: object) -> list[Recorded]:
        return select_turns(self._db, f"{_seen('turns.row')} AND {condition}", *values)


def select_turns(db: sqlite3.Connection, condition: str, *values: object) -> list[Recorded]:
    query = f"""SELECT turns.*, sessions.id, user, project
                FROM turns CROSS JOIN sessions ON sessions.row = turns.row >> {PLACE_BITS}
                WHERE {condition} ORDER BY turns.row"""
    return list(map(Recorded._make, db.execute(query, values)))


def _seen(row: str) -> str:
    """The condition that a turn's row is in view."""
    return f"{row} >> {PLACE_BITS} IN (SELECT session FROM seen)"
