"""Reading the recorded turns that a view may see."""

import json
import sqlite3
from collections.abc import Iterable
from typing import NamedTuple

from refl.errors import BadInput
from refl.recall.archive import Texts
from refl.recall.episodes import PLACE_BITS, rows_of
from refl.recall.hits import Hit
from refl.recall.query import View


class Recorded(NamedTuple):
    """A row of `turns`, with its session's."""

    row: int
    id: str
    turn: str
    role: str
    name: str | None
    timestamp: str | None
    time: int
    length: int
    traits: int
    block: int | None
    session: str
    user: str  # empty if the session had none
    project: str | None


class Turns:
    def __init__(self, db: sqlite3.Connection, view: View | None) -> None:
        """With no view, every turn is seen."""
        self.db, self.texts = db, Texts(db)
        db.execute("CREATE TEMP TABLE seen (session INTEGER PRIMARY KEY, turns INTEGER)")
        user, projects = (view.user, view.projects) if view else (None, None)
        db.execute(
            """INSERT INTO seen SELECT row, turns FROM sessions WHERE (? OR user IN ('', ?))
               AND (? OR project IS NULL OR project IN (SELECT value FROM json_each(?)))""",
            (view is None, user, projects is None, json.dumps(projects or [])),
        )
        self.count = int(db.execute("SELECT total(turns) FROM seen").fetchone()[0])

    def select(self, condition: str, *values: object) -> list[Recorded]:
        query = f"""SELECT turns.*, sessions.id, user, project
                    FROM turns CROSS JOIN sessions ON sessions.row = turns.row >> {PLACE_BITS}
                    WHERE {seen("turns.row")} AND {condition} ORDER BY turns.row"""
        return list(map(Recorded._make, self.db.execute(query, values)))

    def at(self, rows: Iterable[int]) -> dict[int, Recorded]:
        found = self.select("turns.row IN (SELECT value FROM json_each(?))", json.dumps([*rows]))
        return {each.row: each for each in found}

    def mentions(self, term: str) -> list[tuple[int, int, int]]:
        """Each turn that has a term: its row, how often it has it, and its length."""
        query = f"""SELECT row, times, length FROM (
                        SELECT doc, count(*) AS times FROM mentions WHERE term = ? GROUP BY doc
                    ) CROSS JOIN turns ON row = doc WHERE {seen("doc")}"""
        return self.db.execute(query, (term,)).fetchall()

    def speakers(self) -> list[str]:
        query = "SELECT DISTINCT name FROM speakers WHERE session IN (SELECT session FROM seen)"
        return [name for (name,) in self.db.execute(query)]

    def around(self, prefix: str, before: int, after: int) -> list[Hit]:
        """A turn and its neighbours, in the order in which they were said."""
        start = prefix.strip().lower()
        found = self.select("turns.id BETWEEN ? AND ?", start, f"{start}g") if start else []
        if len(found) > 1:
            raise BadInput(f"The id {prefix!r} matches {len(found)} turns", "Type more of it.")
        if not found:
            raise BadInput(
                f"No recorded turn in view has the id {prefix!r}",
                "`refl recall --episodes` shows ids; give the same --user and --project here.",
            )
        row = found[0].row
        first, last = rows_of(row >> PLACE_BITS)
        span = max(row - before, first), min(row + after, last)
        turns = self.select("turns.row BETWEEN ? AND ?", *span)
        return [self.hit(each, float(each.row == row)) for each in turns]

    def hit(self, turn: Recorded, score: float) -> Hit:
        tier = "episodic" if turn.block is None else "archive"
        return Hit(
            *(turn.id, self.texts.of(turn.row), tier, score),
            reviewed=False,
            project=turn.project,
            session=turn.session,
            turn=turn.turn,
            role=turn.role,
            name=turn.name,
            timestamp=turn.timestamp,
        )


def seen(row: str) -> str:
    """The condition that a turn's row is in view."""
    return f"{row} >> {PLACE_BITS} IN (SELECT session FROM seen)"
