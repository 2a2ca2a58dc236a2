"""Keeping the index of approved memories and skills in step with the ledger.

The index trusts folders' change times, since listing every receipt would slow a large store.
"""

from __future__ import annotations

import re
import sqlite3
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from typing import TYPE_CHECKING

from refl.errors import ReflError
from refl.formats import memory
from refl.instructions.keys import key_of, keys_of_imported
from refl.notices import notify
from refl.recall import postings, terms
from refl.recall.table import IMPORTANT, OF_A_PROJECT, SKILL, filter_for
from refl.recall.table import Indexed as Indexed
from refl.store.database import filling, record, recorded, transaction
from refl.store.files import sha256
from refl.store.ledger import Ledger, Written
from refl.store.paths import SKILL_FILE, folders_above, is_memory
from refl.text import split_frontmatter

if TYPE_CHECKING:
    from refl.store.entry import Entry

FILE = f"index-6-{sha256(terms.VERSION.encode())[:4]}.sqlite"

SCHEMA = f"""
CREATE TABLE entries (
    row INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT UNIQUE, id TEXT, sha256 TEXT, mode TEXT,
    size INTEGER, changed REAL, scope TEXT, project TEXT, type TEXT, expires TEXT,
    importance INTEGER, pinned INTEGER, signature TEXT, section TEXT,
    title TEXT, body TEXT, filters TEXT, keys TEXT, source TEXT);
CREATE INDEX by_expiry ON entries (expires) WHERE expires IS NOT NULL;
CREATE INDEX by_signature ON entries (signature) WHERE signature IS NOT NULL;
CREATE INDEX by_section ON entries (section, scope, importance, changed);
CREATE TABLE unreadable (path TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE folders (path TEXT PRIMARY KEY, stamp TEXT, found TEXT) WITHOUT ROWID;
CREATE TABLE vectors (row INTEGER, embedder TEXT, vector BLOB, PRIMARY KEY (row, embedder));
{postings.SCHEMA}
"""
_WORTH_SAYING = 3000  # files, which take a second or two
_AT_ONCE = 1000  # rows


def skill_texts(path: str, data: bytes) -> tuple[str, str]:
    """A skill's name and description on one line, and its instructions."""
    from refl.formats.skill import read_skill  # loads yaml

    skill = read_skill(data, path)
    return f"{path.split('/')[-2]}: {' '.join(skill.description.split())}", skill.body.strip()


def sync(db: sqlite3.Connection, ledger: Ledger) -> None:
    retried = [path for (path,) in db.execute("SELECT path FROM unreadable")]
    if recorded(db, "position") == ledger.position() and not retried:
        return
    with transaction(db):
        position = ledger.position()  # first: what lands meanwhile is then caught up with later
        if recorded(db, "position"):
            _catch_up(db, ledger, {*retried, *_due(db, ledger)})
        else:
            _fill(db, ledger)
        record(db, "count", str(db.execute("SELECT count(*) FROM entries").fetchone()[0]))
        record(db, "position", position)


def _announce(files: int) -> None:
    if files > _WORTH_SAYING:
        notify(f"Indexing {files:,} files. Later runs read only what has changed.")


def _fill(db: sqlite3.Connection, ledger: Ledger) -> None:
    """A new index has no rows to compare with, so they go in by the thousand."""
    _announce(ledger.path_count())
    rows, counts = _all_rows(db, ledger), Counter[str]()
    with filling(db):
        while some := list(islice(rows, _AT_ONCE)):
            db.executemany(f"INSERT INTO entries VALUES (?{', ?' * len(some[0][1:])})", some)
            words = {each.row: each.terms for each in some}
            postings.add_all(db, words.items())
            counts.update(" ".join(words.values()).split())
    postings.settle(db, (term for term, count in counts.items() if count >= postings.COMMON))


def _all_rows(db: sqlite3.Connection, ledger: Ledger) -> Iterator[Indexed]:
    for row, (path, written) in enumerate(ledger.every_file(), 1):
        if found := _readable(db, ledger, path, row, written):
            yield found


def _catch_up(db: sqlite3.Connection, ledger: Ledger, paths: set[str]) -> None:
    _announce(len(paths))
    touched: set[str] = set()
    for path in sorted(paths):
        touched.update(_update(db, ledger, path).split())
    postings.settle(db, touched)
    above = {folder for path in paths for folder in folders_above(path)}
    db.executemany("DELETE FROM folders WHERE path = ?", [(folder,) for folder in above])


def _due(db: sqlite3.Connection, ledger: Ledger) -> list[str]:
    paths = ledger.touched_since(recorded(db, "position"))
    if paths is None:
        return ledger.paths() + [path for (path,) in db.execute("SELECT path FROM entries")]
    # A SKILL.md that comes or goes decides whether those below it are skills of their own.
    skills = [path.rpartition("/")[0] for path in paths if path.endswith(f"/{SKILL_FILE}")]
    return paths + [path for folder in skills for path in ledger.paths(folder)]


def _update(db: sqlite3.Connection, ledger: Ledger, path: str) -> str:
    """Make one path's row right, and return the terms that came or went."""
    found = db.execute("SELECT * FROM entries WHERE path = ?", (path,)).fetchone()
    old = Indexed(*found) if found else None
    db.execute("DELETE FROM unreadable WHERE path = ?", (path,))
    new = _readable(db, ledger, path)
    if old and new and old[1:] == new[1:]:
        return ""
    if old:
        postings.remove(db, old.row, old.terms)
        db.execute("DELETE FROM entries WHERE row = ?", (old.row,))
        db.execute("DELETE FROM vectors WHERE row = ?", (old.row,))
    if new:
        row = db.execute(f"INSERT INTO entries VALUES (NULL{', ?' * len(new[1:])})", new[1:])
        postings.add(db, row.lastrowid or 0, new.terms)
    return " ".join(each.terms for each in (old, new) if each)


def _readable(
    db: sqlite3.Connection, ledger: Ledger, path: str, row: int = 0, written: Written | None = None
) -> Indexed | None:
    try:
        return _read(ledger, path, row, written)
    except ReflError as error:
        notify(f"Left out of recall: {error}")
        db.execute("INSERT INTO unreadable VALUES (?)", (path,))
        return None


def _is_skill(ledger: Ledger, path: str) -> bool:
    outer = folders_above(path)[1:]
    is_nested = any(ledger.state(f"{folder}/{SKILL_FILE}") for folder in outer[:-1])
    return bool(outer) and path.endswith(f"/{SKILL_FILE}") and not is_nested


def _read(ledger: Ledger, path: str, row: int, written: Written | None) -> Indexed | None:
    from refl.store.entry import Entry, read_entry  # the hook seldom has anything to index

    folder = memory.folder_of(path)
    if not folder and (is_memory(path) or not _is_skill(ledger, path)):
        return None
    if not (written := written or ledger.written(path)):
        return None
    id, time, content = written
    scope = folder or memory.SHARED
    filters = [filter_for("scope", scope)]
    if folder:
        entry, body = read_entry(content.data, path), ""
    else:
        id, (title, body) = path.split("/")[-2], skill_texts(path, content.data)
        entry = Entry(title, "skill", pinned=_is_pinned(content.data))
        filters.append(SKILL)
    if entry.project:
        filters += [OF_A_PROJECT, filter_for("project", entry.project)]
    if entry.pinned or entry.importance > 3:
        filters.append(IMPORTANT)
    changed, (data, mode) = datetime.fromisoformat(time).timestamp(), content
    return Indexed(
        *(row, path, id, sha256(data), mode, len(data), changed, scope, entry.project),
        *(entry.type, entry.expires, entry.importance, entry.pinned, entry.signature),
        _section(entry, scope) if folder else "skills",
        terms.joined_terms(entry.text),
        body and terms.joined_terms(body),
        " ".join(filters),
        " ".join(keys_of_imported(entry.text) if entry.source else [key_of(entry.text)]),
        f"{entry.stated} {entry.source_file}" if entry.source and entry.stated else None,
    )


def _section(entry: Entry, scope: str) -> str | None:
    section = entry.traits.section
    if section in (None, "persona"):
        return section
    if entry.pinned:
        return "rules"
    if entry.signature:
        return "errors"
    return "profile" if section == "rules" and scope != memory.SHARED else section


def _is_pinned(skill: bytes) -> bool:
    header = split_frontmatter(skill.decode())[0] or ""
    return bool(re.search(r"""(?im)(?:^|[{,])\s*pinned:\s*["']?(?:true|yes)\b""", header))
