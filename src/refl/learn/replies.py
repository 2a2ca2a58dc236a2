"""A model's answers, kept until their lessons are staged, so that a stopped run loses none."""

import json
import sqlite3
import time
from dataclasses import asdict

from refl.models.chain import Answer
from refl.models.interface import Prompt
from refl.store.database import open_cache
from refl.store.files import sha256
from refl.store.layout import Layout
from refl.text import encodable

_FILE = "index-replies-1.sqlite"  # they quote people, and a purge deletes every `index-*`
_SCHEMA = "CREATE TABLE replies (key TEXT PRIMARY KEY, time REAL, answer TEXT) WITHOUT ROWID"
_FORGET = """
DELETE FROM replies WHERE EXISTS (
    SELECT 1 FROM json_tree(answer) AS part, json_each(?) AS said
    WHERE part.key = 'quote' AND instr(said.value, part.atom))
"""
_KEPT_SECONDS = 7 * 86_400


class Replies:
    def __init__(self, layout: Layout) -> None:
        # With a database, a purge on another machine could not reach a file here.
        file = None if layout.database else layout.state / _FILE
        self._db = open_cache(file, _SCHEMA, _drop_old)
        self._in_use: set[str] = set()

    def find(self, prompt: Prompt, text: str) -> Answer | None:
        key = _key(prompt, text)
        self._in_use.add(key)
        row = self._db.execute("SELECT answer FROM replies WHERE key = ?", (key,)).fetchone()
        return Answer(**json.loads(row[0])) if row else None

    def keep(self, prompt: Prompt, text: str, answer: Answer) -> None:
        row = _key(prompt, text), time.time(), json.dumps(asdict(answer))
        self._db.execute("REPLACE INTO replies VALUES (?, ?, ?)", row)

    def end_batch(self, is_done: bool) -> None:
        """The answers since the last batch are needless if its turns will not be read again."""
        if is_done and self._in_use:
            query = "DELETE FROM replies WHERE key IN (SELECT value FROM json_each(?))"
            self._db.execute(query, (json.dumps(list(self._in_use)),))
        self._in_use.clear()

    def forget_quotes_of(self, texts: list[str]) -> None:
        self._db.execute(_FORGET, (json.dumps(list(map(encodable, texts))),))

    def close(self) -> None:
        self._db.close()


def _key(prompt: Prompt, text: str) -> str:
    return sha256(json.dumps([prompt.sha256, text]).encode())


def _drop_old(db: sqlite3.Connection) -> None:
    db.execute("PRAGMA secure_delete = ON")
    db.execute("DELETE FROM replies WHERE time < ?", (time.time() - _KEPT_SECONDS,))
