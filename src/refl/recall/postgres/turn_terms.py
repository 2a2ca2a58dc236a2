"""Which turns have a term. The terms are refl's own, so both back ends find the same turns."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING

from refl.notices import notify
from refl.recall import terms
from refl.recall.postgres.episode_tables import writing
from refl.recall.postgres.turn_archive import Texts
from refl.recall.turn_facts import Facts, facts_of
from refl.recall.turns import PLACE_BITS, rows_of

if TYPE_CHECKING:
    from psycopg import Connection

_TURNS_AT_ONCE = 500


def add(db: Connection, owner: int, facts: Mapping[int, Facts]) -> None:
    """`facts` are by row. No term has a character that COPY gives a meaning to."""
    with db.cursor().copy("COPY turn_terms (owner, row, length, times, term) FROM STDIN") as copy:
        lines = (
            f"{owner}\t{row}\t{each.length}\t{times}\t{term}\n"
            for row, each in facts.items()
            for term, times in Counter(each.terms.split()).items()
        )
        copy.write("".join(lines))


def remove(db: Connection, owner: int, rows: list[int]) -> None:
    # Not prepared, since only a list that is known to the plan is searched by hash.
    query = "DELETE FROM turn_terms WHERE owner = %s AND row = ANY(%s::bigint[])"
    db.execute(query, [owner, rows], prepare=False)


def catch_up(db: Connection, owner: int, sessions: list[int]) -> None:
    """Index the turns of these sessions that wait, or all if another version indexed them."""
    with writing(db, owner):
        query = "SELECT row FROM turn_sessions WHERE row = ANY(%s) AND terms_version != %s"
        if outdated := [row for (row,) in db.execute(query, [sessions, terms.VERSION])]:
            _unindex(db, owner, outdated)
        waiting = f"SELECT row, role FROM {turns_of('%s')} WHERE length IS NULL"
        turns = db.execute(waiting, [sessions]).fetchall()
        for start in range(0, len(turns), _TURNS_AT_ONCE):
            _index(db, owner, dict(turns[start : start + _TURNS_AT_ONCE]))
        done = "UPDATE turn_sessions SET terms_version = %s, has_waiting = false"
        db.execute(f"{done} WHERE row = ANY(%s)", [terms.VERSION, sessions])


def turns_of(sessions: str) -> str:
    """For FROM: the turns of an array of sessions. OFFSET keeps the plan to one range for each."""
    span = f"session << {PLACE_BITS} AND (session << {PLACE_BITS}) + {rows_of(0)[1]}"
    return f"""unnest({sessions}::bigint[]) AS session,
               LATERAL (SELECT * FROM turns WHERE row BETWEEN {span} OFFSET 0) AS turns"""


def _unindex(db: Connection, owner: int, sessions: list[int]) -> None:
    rows = [row for (row,) in db.execute(f"SELECT row FROM {turns_of('%s')}", [sessions])]
    notify(f"Indexing {len(rows):,} turns again, for this version of refl.")
    remove(db, owner, rows)
    db.execute("UPDATE turns SET length = NULL WHERE row = ANY(%s)", [rows])


def _index(db: Connection, owner: int, roles: dict[int, str]) -> None:
    texts = zip(roles, Texts(db).of([*roles]), strict=True)
    facts = {row: facts_of(roles[row], text) for row, text in texts}
    add(db, owner, facts)
    update = "UPDATE turns SET length = %s, traits = %s WHERE row = %s"
    db.cursor().executemany(update, [(e.length, e.traits, row) for row, e in facts.items()])
