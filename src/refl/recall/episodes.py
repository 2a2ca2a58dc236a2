"""Recorded turns of past conversations. Nobody has reviewed them."""

import json
import re
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from refl.formats.transcripts.model import KNOWN_ROLES, Call, Transcript, Turn
from refl.notices import notify
from refl.recall import archive, dates, postings, terms, usage
from refl.recall.embedded.turns import EmbeddedTurns
from refl.recall.query import View
from refl.recall.turns import ASKS, DATED, PERSONAL, PLACE_BITS, SPOKEN, Turns, rows_of
from refl.store import database, project
from refl.store.database import recorded, transaction
from refl.store.files import sha256
from refl.store.layout import Layout

FILE = "episodes.sqlite"

# Append only: a database's `user_version` is the number of these that it has had.
_MIGRATIONS = (
    f"""
    CREATE TABLE sessions (
        row INTEGER PRIMARY KEY, id TEXT NOT NULL, user TEXT NOT NULL, project TEXT,
        turns INTEGER NOT NULL DEFAULT 0, UNIQUE (id, user));
    CREATE TABLE speakers (session INTEGER, name TEXT, PRIMARY KEY (session, name)) WITHOUT ROWID;
    CREATE TABLE turns (
        row INTEGER PRIMARY KEY, id TEXT UNIQUE NOT NULL, turn TEXT NOT NULL, role TEXT NOT NULL,
        name TEXT, timestamp TEXT, time INTEGER NOT NULL, length INTEGER, traits INTEGER,
        block INTEGER);
    CREATE INDEX by_time ON turns (time);
    CREATE TABLE texts (row INTEGER PRIMARY KEY, text TEXT NOT NULL);
    CREATE TABLE blocks (row INTEGER PRIMARY KEY, size INTEGER NOT NULL, data BLOB NOT NULL);
    CREATE TABLE vectors (row INTEGER PRIMARY KEY, embedder TEXT, vector BLOB);
    CREATE VIRTUAL TABLE words USING fts5(
        terms, content='', columnsize=0, tokenize="{terms.TOKENIZER}");
    CREATE VIRTUAL TABLE mentions USING fts5vocab(words, instance);
    CREATE VIRTUAL TABLE vocabulary USING fts5vocab(words, row);
    """,
    """
    CREATE TABLE history (
        row INTEGER PRIMARY KEY AUTOINCREMENT, session TEXT NOT NULL, user TEXT NOT NULL,
        item TEXT NOT NULL);
    CREATE INDEX history_by_session ON history (session, user);
    """,
)
_Facts = tuple[str, int, int]  # a turn's terms, their number, and its traits
_TOOLS_WAIT = "tools wait"  # a note, set while some turns have no `length` and no words
_IF_DAMAGED = "Move it aside and record the transcripts again; approved entries are not in it."
_AMONG = "IN (SELECT value FROM json_each(?))"
_STRETCH_LENGTH = 100_000
_STRETCH = re.compile(rf"(?s).{{1,{_STRETCH_LENGTH}}}\S{{0,1000}}")
_FIRST_PERSON = re.compile(r"(?i)\b(?:i|my|me|we|our)\b")
_SKILL_PATH = re.compile(r"(?:^|/)skills/(?:.+/)?([^/]+)/SKILL\.md$")


def record(layout: Layout, *transcripts: Transcript) -> int:
    """Keep redacted transcripts, or their next pieces, and return how many turns were new."""
    pieces = [(each, {_id_of(_key(each), t): t for t in each.turns}) for each in transcripts]
    turns = {id: turn for _, own in pieces for id, turn in own.items()}
    if not turns:
        return 0
    times: dict[str, float] = {}
    with opened(layout) as db:
        # Finding the terms is most of the work, so other writers do not wait for it.
        analysed = {
            id: None if turns[id].role == "tool" else _analysed(turns[id].role, turns[id].text)
            for id in _unknown(db, [*turns])
        }
        if not analysed:
            return 0
        with transaction(db):
            if None in analysed.values():
                database.record(db, _TOOLS_WAIT, "yes")
            for piece, own in pieces:
                if not (new := _unknown(db, [id for id in own if id in analysed])):
                    continue
                session, place = _reserve(db, _key(piece), project_of(piece), len(new))
                at = _times(own)
                for row, id in enumerate(new, (session << PLACE_BITS) + place):
                    _insert(db, row, id, own[id], at[id], analysed[id])
                    times[id] = at[id]
    for id, seconds in times.items():
        # Agents load skills straight from the folder, so transcripts are where that shows.
        call = turns[id].tool
        if isinstance(call, Call) and (match := _SKILL_PATH.search(call.path or "")):
            usage.note(layout, [usage.key_of("skill", match[1])], min(seconds, time.time()))
    return len(times)


def forget(layout: Layout, transcript: Transcript) -> None:
    """Erase these turns, where they were recorded with exactly this text."""
    if not exist(layout):
        return
    ids = json.dumps([_id_of(_key(transcript), turn) for turn in transcript.turns])
    query = f"SELECT row FROM turns WHERE id {_AMONG}"
    with opened(layout) as db:
        db.execute("PRAGMA secure_delete = ON")
        with transaction(db):
            rows = [row for (row,) in db.execute(query, (ids,))]
            drop(db, rows)
        if rows:
            db.execute("VACUUM")


def times_of(layout: Layout, transcript: Transcript) -> dict[str, int]:
    """When each recorded turn of a session was said, by the id that the transcript gave it."""
    if not exist(layout):
        return {}
    query = f"""SELECT turn, time FROM sessions CROSS JOIN turns ON turns.row
                BETWEEN sessions.row << {PLACE_BITS} AND (sessions.row + 1 << {PLACE_BITS}) - 1
                WHERE sessions.id = ? AND user = ?"""
    with opened(layout) as db:
        return dict(db.execute(query, _key(transcript)))


def first_recorded(layout: Layout, transcript: Transcript) -> dict[str, int]:
    """Like `times_of`, but only for these very turns: an id may come again with other words."""
    if not exist(layout):
        return {}
    ids = json.dumps([_id_of(_key(transcript), turn) for turn in transcript.turns])
    with opened(layout) as db:
        return dict(db.execute(f"SELECT turn, time FROM turns WHERE id {_AMONG}", (ids,)))


def drop(db: sqlite3.Connection, rows: list[int]) -> None:
    """Delete turns with their archived text, vectors and words. Call it inside a transaction."""
    if not rows:
        return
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
    _index_again(db)  # FTS5 keeps a deleted row's words until then


def exist(layout: Layout) -> bool:
    return (layout.state / FILE).exists()


@contextmanager
def opened(layout: Layout) -> Iterator[sqlite3.Connection]:
    with database.open_lasting(layout.state / FILE, _MIGRATIONS, _IF_DAMAGED) as db:
        if recorded(db, "terms") != terms.VERSION:
            _index_for_this_version(db)
        yield db


@contextmanager
def turns_in(layout: Layout, view: View | None) -> Iterator[Turns]:
    """For a search. With no view, every turn is seen."""
    with opened(layout) as db:
        index_tool_turns(db)
        yield EmbeddedTurns(db, view)


def _key(transcript: Transcript) -> tuple[str, str]:
    return transcript.session or "", transcript.user or ""


def _id_of(session: tuple[str, str], turn: Turn) -> str:
    return sha256(json.dumps([*session, turn.id, turn.role, turn.text]).encode())[:16]


def _unknown(db: sqlite3.Connection, ids: list[str]) -> list[str]:
    query = f"SELECT id FROM turns WHERE id {_AMONG}"
    known = {id for (id,) in db.execute(query, (json.dumps(ids),))}
    return [id for id in ids if id not in known]


def project_of(transcript: Transcript) -> str | None:
    folder = Path(transcript.folder or "")
    names = project.names_of(folder) if folder.is_absolute() else []
    return next(iter(names), None) or project.of_address(transcript.repository or "")


def _reserve(
    db: sqlite3.Connection, key: tuple[str, str], name: str | None, turns: int
) -> tuple[int, int]:
    """A session's row, and the first of `turns` places at its end."""
    db.execute("INSERT OR IGNORE INTO sessions (id, user) VALUES (?, ?)", key)
    query = "SELECT row, turns FROM sessions WHERE id = ? AND user = ?"
    session, place = db.execute(query, key).fetchone()
    update = "UPDATE sessions SET turns = ?, project = ifnull(project, ?) WHERE row = ?"
    db.execute(update, (place + turns, name, session))
    return session, place


def _times(turns: dict[str, Turn]) -> dict[str, float]:
    """A turn with no readable timestamp has the time of the one before, or of its recording."""
    given = {id: dates.seconds_of(turn.timestamp) for id, turn in turns.items()}
    last = next(filter(None, given.values()), time.time())
    return {id: (last := seconds or last) for id, seconds in given.items()}


def _analysed(role: str, text: str) -> _Facts:
    # In stretches, because a list of a huge text's terms takes many times the text's memory.
    stretches = _STRETCH.findall(text) if len(text) > _STRETCH_LENGTH else [text]
    found, traits = " ".join(filter(None, map(terms.joined_terms, stretches))), 0
    if role not in ("tool", "system"):
        opening, ending = text[:2000], text[-500:]
        traits = SPOKEN
        traits |= ASKS if "?" in ending or "\uff1f" in ending else 0
        traits |= DATED if dates.tells_time(opening) else 0
        traits |= PERSONAL if _FIRST_PERSON.search(opening) else 0
    return found, found.count(" ") + 1 if found else 0, traits


def _insert(
    db: sqlite3.Connection, row: int, id: str, turn: Turn, at: float, facts: _Facts | None
) -> None:
    words, length, traits = facts or ("", None, 0)
    values = row, id, turn.id, turn.role, turn.name, turn.timestamp, int(at), length, traits
    db.execute("INSERT INTO turns VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, NULL)", values)
    db.execute("INSERT INTO texts VALUES (?, ?)", (row, turn.text))
    if facts:
        postings.add(db, row, words)
    if traits & SPOKEN and turn.name and turn.name.lower() not in (*KNOWN_ROLES, "agent"):
        db.execute("INSERT OR IGNORE INTO speakers VALUES (?, ?)", (row >> PLACE_BITS, turn.name))


def _index_for_this_version(db: sqlite3.Connection) -> None:
    with transaction(db):
        if recorded(db, "terms") == terms.VERSION:
            return  # another process was first
        if turns := db.execute("SELECT count(*) FROM turns").fetchone()[0]:
            notify(f"Indexing {turns:,} turns again, for this version of refl.")
        _index_again(db)


def _index_again(db: sqlite3.Connection) -> None:
    """Call it inside a transaction."""
    db.execute("INSERT INTO words (words) VALUES ('delete-all')")
    _index(db, db.execute("SELECT row, role FROM turns").fetchall())
    database.record(db, "terms", terms.VERSION)


def index_tool_turns(db: sqlite3.Connection) -> None:
    """They are most of a coding session's text and few people search it, so they wait for that."""
    if not recorded(db, _TOOLS_WAIT):
        return
    try:
        with transaction(db):
            _index(db, db.execute("SELECT row, role FROM turns WHERE length IS NULL").fetchall())
    except sqlite3.OperationalError as error:
        if database.is_damage(error):
            raise
        notify(f"The newest output of tools is not searched, as it cannot be indexed: {error}.")


def _index(db: sqlite3.Connection, turns: list[tuple[int, str]]) -> None:
    texts = archive.Texts(db)
    for row, role in turns:
        words, length, traits = _analysed(role, texts.of(row))
        postings.add(db, row, words)
        db.execute("UPDATE turns SET length = ?, traits = ? WHERE row = ?", (length, traits, row))
    database.record(db, _TOOLS_WAIT, "")
