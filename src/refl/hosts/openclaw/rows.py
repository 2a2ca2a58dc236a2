"""OpenClaw's SQLite sessions: the records of its session files, one to a row."""

import sqlite3
from collections.abc import Iterator, Sequence
from datetime import datetime

import zstandard

from refl.formats.transcripts import database
from refl.formats.transcripts.calls import decoded
from refl.formats.transcripts.limits import LARGEST_RECORD
from refl.formats.transcripts.model import Part, Record
from refl.hosts.openclaw import turns
from refl.hosts.openclaw.starts import UNKNOWN, Start, start_of
from refl.notices import notify
from refl.text import count

_TABLE = "transcript_events"
_START_COLUMNS = ("session_key", "hook_external_content_source")


def recognises(db: sqlite3.Connection) -> bool:
    return {"session_id", "seq", "event_json"} <= database.columns(db, _TABLE)


def read(db: sqlite3.Connection, since: datetime | None, name: str) -> Iterator[Part]:
    starts = _starts(db)
    ids, recent = database.session_rows(db, _TABLE, "session_id, seq", "created_at", since)
    for session in recent:
        events = _Events(db, ids[session])
        yield from turns.read(events, session, starts.get(session, UNKNOWN))
        if events.unreadable:
            notify(
                f"{name}: skipped {count(len(events.unreadable), 'row')} of session {session} "
                f"that cannot be decoded, from seq {events.unreadable[0]}."
            )


def _starts(db: sqlite3.Connection) -> dict[str, Start]:
    columns = database.columns(db, "session_windows")
    if "session_id" not in columns:
        return {}
    key, source = (name if name in columns else "NULL" for name in _START_COLUMNS)
    rows = db.execute(f"SELECT session_id, {key}, {source} FROM session_windows")
    return {session: start_of(str(key), source) for session, key, source in rows}


class _Events:
    def __init__(self, db: sqlite3.Connection, ids: Sequence[int]) -> None:
        self._db, self._ids = db, ids
        self.unreadable: list[int] = []

    def __iter__(self) -> Iterator[tuple[int, Record]]:
        self.unreadable = []
        for row in database.rows(self._db, _TABLE, ("seq", "event_json", "event_zstd"), self._ids):
            if isinstance(event := _event(row), dict):
                yield row["seq"], event
            else:
                self.unreadable.append(row["seq"])


def _event(row: Record) -> object:
    data = row["event_json"]
    if not data and isinstance(packed := row.get("event_zstd"), bytes):
        try:
            with zstandard.ZstdDecompressor().stream_reader(packed) as stream:
                data = b""
                while len(data) < LARGEST_RECORD and (more := stream.read(len(data) + 65536)):
                    data += more
        except zstandard.ZstdError:
            return None
    return decoded(data.decode(errors="replace") if isinstance(data, bytes) else data)
