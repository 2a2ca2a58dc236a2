"""Erasing recorded turns: their text, archive blocks, vectors and words."""

import json
import sqlite3

from refl.erase.subject import Subject
from refl.recall import archive, episodes
from refl.recall.episodes import PLACE_BITS
from refl.store.database import transaction

_ROWS = "IN (SELECT value FROM json_each(?))"


def matching(db: sqlite3.Connection, subject: Subject) -> tuple[list[int], list[int]]:
    """The rows of the turns and of the SDK history items that hold the subject."""
    quotes: dict[str | None, list[str]] = {}
    for each in subject.quotes:
        quotes.setdefault(each.session, []).append(each.quote)

    def holds(session: str, user: str, text: str) -> bool:
        if subject.spares(user):
            return False
        return subject.is_in(text) or any(quote in text for quote in quotes.get(session, ()))

    texts, has_words = archive.Texts(db), bool(subject.texts or quotes)
    query = f"""SELECT turns.row, sessions.id, user FROM turns
                JOIN sessions ON sessions.row = turns.row >> {PLACE_BITS}
                ORDER BY block, turns.row"""
    turns = [
        row
        for row, session, user in db.execute(query).fetchall()
        if subject.has_part(session, user) or (has_words and holds(session, user, texts.of(row)))
    ]
    items = [
        row
        for row, session, user, item in db.execute("SELECT * FROM history")
        if subject.has_part(session, user) or holds(session, user, _strings(json.loads(item)))
    ]
    return turns, items


def last_recorded(db: sqlite3.Connection, subject: Subject) -> dict[tuple[str, str], float]:
    """Of each session and user that will lose a turn, a time just after the last recorded one."""
    query = f"""SELECT sessions.id, user, max(time) + 1 FROM turns
                JOIN sessions ON sessions.row = turns.row >> {PLACE_BITS}
                WHERE sessions.row {_ROWS} GROUP BY sessions.row"""
    rows = json.dumps(list({row >> PLACE_BITS for row in matching(db, subject)[0]}))
    return {(session, user): time for session, user, time in db.execute(query, (rows,))}


def erase(db: sqlite3.Connection, subject: Subject) -> None:
    db.execute("PRAGMA secure_delete = ON")
    with transaction(db):
        turns, items = matching(db, subject)
        db.execute(f"DELETE FROM history WHERE row {_ROWS}", (json.dumps(items),))
        episodes.drop(db, turns)
    db.execute("VACUUM")


def _strings(value: object) -> str:
    if isinstance(value, dict | list):
        return "\n".join(map(_strings, value.values() if isinstance(value, dict) else value))
    return value if isinstance(value, str) else ""
