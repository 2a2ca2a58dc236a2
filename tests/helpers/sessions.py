"""Invented sessions in the hosts' formats, and short views of what is read from them."""

import json
import sqlite3
from pathlib import Path

from refl.hosts.transcripts import read_transcripts


def write(records, name="session.jsonl"):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(records, list):
        records = "".join(json.dumps(record) + "\n" for record in records)
    path.write_bytes(records.encode() if isinstance(records, str) else records)
    return path


def turns(source, **options):
    return [turn for piece in read_transcripts(source, **options) for turn in piece.turns]


def texts(source, role="user", **options):
    return [turn.text for turn in turns(source, **options) if turn.role == role]


def user(content, **fields):
    return {"role": "user", "content": content} | fields


def assistant(content, **fields):
    return {"role": "assistant", "content": content} | fields


def database(path, schema):
    db = sqlite3.connect(path, isolation_level=None)
    db.executescript(f"PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; {schema}")
    return db


def insert(db, table, **row):
    marks = ", ".join("?" * len(row))
    db.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({marks})", tuple(row.values()))


class Hermes:
    """A live state.db: what is added stays in the write-ahead log until it is closed."""

    def __init__(self, path):
        self.path = path
        self.db = database(
            path,
            """CREATE TABLE sessions (id TEXT PRIMARY KEY, source TEXT, user_id TEXT, cwd TEXT,
                   model_config TEXT, parent_session_id TEXT, started_at REAL, ended_at REAL,
                   end_reason TEXT);
               CREATE TABLE messages (id INTEGER PRIMARY KEY, session_id TEXT, role TEXT,
                   content TEXT, tool_call_id TEXT, tool_calls TEXT, timestamp REAL,
                   observed INTEGER, active INTEGER DEFAULT 1, compacted INTEGER DEFAULT 0);""",
        )

    def start(self, id, *messages, source="cli", **fields):
        insert(self.db, "sessions", id=id, source=source, **fields)
        self.add(id, *messages)

    def add(self, id, *messages):
        for message in messages:
            insert(self.db, "messages", session_id=id, **{"timestamp": 1772355600.5} | message)

    def compact(self, id, *messages):
        archive = "UPDATE messages SET active = 0, compacted = 1 WHERE session_id = ? AND active"
        self.db.execute(archive, (id,))
        self.add(id, *messages)
