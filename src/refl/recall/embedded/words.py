"""The turns' words in FTS5, which keeps no text of its own."""

import json
import sqlite3

from refl.notices import notify
from refl.recall import terms
from refl.recall.embedded.archive import Texts
from refl.recall.turn_facts import Facts, facts_of
from refl.store import database
from refl.store.database import recorded, transaction

_TOOLS_WAIT = "tools wait"  # a note, set while some turns have no `length` and no words


def add(db: sqlite3.Connection, facts: dict[int, Facts]) -> None:
    """Of new turns, by row. Call it inside a transaction."""
    ready = [(row, each.terms) for row, each in facts.items() if each.length is not None]
    db.executemany("INSERT INTO words (rowid, terms) VALUES (?, ?)", ready)
    if len(ready) < len(facts):
        database.record(db, _TOOLS_WAIT, "yes")


def remove(db: sqlite3.Connection, rows: list[int]) -> None:
    """Call it inside a transaction, while the turns still have their text."""
    query = """SELECT row, role, length FROM turns
               WHERE length IS NOT NULL AND row IN (SELECT value FROM json_each(?))"""
    texts = Texts(db)
    for row, role, length in db.execute(query, (json.dumps(rows),)).fetchall():
        facts = facts_of(role, texts.of(row))
        if facts.length != length:  # FTS5 needs the very terms, and a newer Python may find others
            _index_again(db, without=rows)
            return
        insert = "INSERT INTO words (words, rowid, terms) VALUES ('delete', ?, ?)"
        db.execute(insert, (row, facts.terms))
    db.execute("INSERT INTO words (words) VALUES ('optimize')")  # until then, they are only marked


def index_for_this_version(db: sqlite3.Connection) -> None:
    if recorded(db, "terms") == terms.VERSION:
        return
    with transaction(db):
        if recorded(db, "terms") == terms.VERSION:
            return  # another process was first
        if turns := db.execute("SELECT count(*) FROM turns").fetchone()[0]:
            notify(f"Indexing {turns:,} turns again, for this version of refl.")
        _index_again(db, without=[])


def index_waiting(db: sqlite3.Connection) -> None:
    if not recorded(db, _TOOLS_WAIT):
        return
    try:
        with transaction(db):
            _index(db, db.execute("SELECT row, role FROM turns WHERE length IS NULL").fetchall())
    except sqlite3.OperationalError as error:
        if database.is_damage(error):
            raise
        notify(f"The newest output of tools is not searched, as it cannot be indexed: {error}.")


def _index_again(db: sqlite3.Connection, without: list[int]) -> None:
    db.execute("INSERT INTO words (words) VALUES ('delete-all')")
    query = "SELECT row, role FROM turns WHERE row NOT IN (SELECT value FROM json_each(?))"
    _index(db, db.execute(query, (json.dumps(without),)).fetchall())
    database.record(db, "terms", terms.VERSION)


def _index(db: sqlite3.Connection, turns: list[tuple[int, str]]) -> None:
    texts = Texts(db)
    for row, role in turns:
        words, length, traits = facts_of(role, texts.of(row))
        db.execute("INSERT INTO words (rowid, terms) VALUES (?, ?)", (row, words))
        db.execute("UPDATE turns SET length = ?, traits = ? WHERE row = ?", (length, traits, row))
    database.record(db, _TOOLS_WAIT, "")
