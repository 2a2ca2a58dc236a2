"""Search over approved memories and skills."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from refl.errors import ReflError
from refl.formats import memory
from refl.formats.skill import read_skill
from refl.notices import notify
from refl.recall.query import TOKENIZER, Hit, match_expression, searchable
from refl.store import files
from refl.store.database import open_cache, transaction
from refl.store.layout import Layout
from refl.store.ledger import Ledger
from refl.store.paths import SKILL_FILE, is_memory, skill_folder

_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS entries (row INTEGER PRIMARY KEY, path TEXT UNIQUE, sha256 TEXT,
    signature TEXT);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(title, body, tokenize='{TOKENIZER}');
"""
_IN_SCOPE = "(path GLOB 'skills/*' OR path GLOB ? OR path GLOB ?)"
_SEARCH = f"""
SELECT path, bm25(words, 1.0, 0.3) AS distance FROM words JOIN entries ON row = words.rowid
WHERE words MATCH ? AND {_IN_SCOPE} ORDER BY distance, path
"""
_ALL = f"SELECT path, 1 FROM entries WHERE {_IN_SCOPE}"


class ApprovedEntries:
    """Look-ups for those who propose: every scope and project, expired entries too."""

    def __init__(self, db: sqlite3.Connection, ledger: Ledger) -> None:
        self._db, self._ledger = db, ledger

    def near(self, text: str, k: int) -> list[tuple[str, memory.Entry]]:
        """The memories that share most words with a text."""
        sql = """SELECT path FROM words JOIN entries ON row = words.rowid
                 WHERE words MATCH ? AND path GLOB 'memories/*' ORDER BY rank LIMIT ?"""
        expression = match_expression(text)
        return self._read(sql, expression, k) if expression else []

    def with_signature(self, signature: str) -> list[tuple[str, memory.Entry]]:
        return self._read("SELECT path FROM entries WHERE signature = ?", signature)

    def _read(self, sql: str, *values: object) -> list[tuple[str, memory.Entry]]:
        found = ((path, self._ledger.content(path)) for (path,) in self._db.execute(sql, values))
        return [(path, memory.read_entry(each.data, path)) for path, each in found if each]


@contextmanager
def approved_entries(layout: Layout, ledger: Ledger) -> Iterator[ApprovedEntries]:
    index = open_cache(layout.state / "index-2.sqlite", _SCHEMA, lambda db: _sync(db, ledger))
    with closing(index):
        yield ApprovedEntries(index, ledger)


def search(
    layout: Layout, ledger: Ledger, query: str | None, k: int, user: str | None
) -> list[Hit]:
    """Best first; without a query, newest first.

    The index only ranks. Each hit's text is read from a file that matches its receipt.
    """
    expression = match_expression(query or "")
    if query is not None and expression is None:
        return []
    scopes = f"{memory.SHARED}/*", f"{memory.folder_for(user)}/*"
    hits: list[Hit] = []
    index = open_cache(layout.state / "index-2.sqlite", _SCHEMA, lambda db: _sync(db, ledger))
    with closing(index):
        best = None
        if expression:
            ranked = index.execute(_SEARCH, (expression, *scopes)).fetchall()
        else:
            times = ledger.change_times()
            ranked = sorted(
                index.execute(_ALL, scopes), key=lambda row: times.get(row[0], ""), reverse=True
            )
        for path, distance in ranked:
            if len(hits) == k:
                break
            content = files.read(layout.root, path)
            if content is None or content.state != ledger.state(path):
                notify(f"{path} is left out: it was changed by hand. Run `refl adopt {path}`.")
                continue
            best = best or distance
            title, body = _texts(path, content.data)
            text, score = f"{title}\n\n{body}".strip(), round(distance / best, 4)
            if is_memory(path):
                hits.append(Hit(ledger.history(path)[0], text, "semantic", score, True, path))
            else:
                hits.append(Hit(path.split("/")[-2], text, "procedural", score, True, path))
    return hits


def _texts(path: str, data: bytes) -> tuple[str, str]:
    if is_memory(path):
        return memory.text_of(data, path), ""
    skill = read_skill(data, path)
    return f"{path.split('/')[-2]}: {' '.join(skill.description.split())}", skill.body.strip()


def _sync(db: sqlite3.Connection, ledger: Ledger) -> None:
    approved = ledger.approved()
    wanted = {
        (path, state.sha256)
        for path, state in approved.items()
        if memory.folder_of(path) or path == f"{skill_folder(path, approved)}/{SKILL_FILE}"
    }
    if wanted == set(db.execute("SELECT path, sha256 FROM entries")):
        return
    with transaction(db):
        rows = db.execute("SELECT path, sha256, row FROM entries").fetchall()
        for path, sha256, row in rows:
            if (path, sha256) not in wanted:
                db.execute("DELETE FROM entries WHERE row = ?", (row,))
                db.execute("DELETE FROM words WHERE rowid = ?", (row,))
        for path, sha256 in wanted - {row[:2] for row in rows}:
            try:
                content = ledger.content(path)
                texts = _texts(path, content.data) if content else ("", "")
                entry = content and is_memory(path) and memory.read_entry(content.data, path)
            except ReflError as error:
                notify(f"Left out of recall: {error}")
                continue
            values = path, sha256, entry.signature if entry else None
            row = db.execute("INSERT INTO entries VALUES (NULL, ?, ?, ?)", values).lastrowid
            insert = "INSERT INTO words (rowid, title, body) VALUES (?, ?, ?)"
            db.execute(insert, (row, *map(searchable, texts)))
