"""What the receipts say, from a cache, so that no question has to read them all."""

import sqlite3
from typing import Literal

from refl.errors import BadInput, Failed
from refl.notices import notify
from refl.store import files, receipts
from refl.store.change import Change
from refl.store.database import open_cache, transaction
from refl.store.files import Content, FileState
from refl.store.layout import Layout

_SCHEMA = """
CREATE TABLE IF NOT EXISTS receipts (id TEXT PRIMARY KEY, time TEXT) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS files (path TEXT, id TEXT, sha256 TEXT, mode TEXT,
    PRIMARY KEY (path, id)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS follows (path TEXT, previous TEXT, id TEXT,
    PRIMARY KEY (path, previous, id)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS links (relation TEXT, target TEXT, id TEXT,
    PRIMARY KEY (relation, target, id)) WITHOUT ROWID;
"""
# The receipts for a path that no other receipt follows. A merge can leave more than one.
_HEADS = """
SELECT f.path, f.id, f.sha256, f.mode FROM files f JOIN receipts r ON r.id = f.id
WHERE f.path BETWEEN ? AND ?
  AND NOT EXISTS (SELECT 1 FROM follows n WHERE n.path = f.path AND n.previous = f.id)
ORDER BY f.path, r.time
"""
_LAST = "\U0010ffff"

Relation = Literal["reverts", "derived_from", "lesson", "session", "author"]


class Ledger:
    """The receipts as they are when this is made or last synced."""

    def __init__(self, layout: Layout) -> None:
        self._root = layout.root
        self._db = open_cache(layout.state / "ledger-1.sqlite", _SCHEMA, self._sync)

    def close(self) -> None:
        self._db.close()

    def sync(self) -> None:
        self._sync(self._db)

    def ids(self, prefix: str = "") -> list[str]:
        """Approved changes, newest first."""
        query = "SELECT id FROM receipts WHERE id BETWEEN ? AND ? ORDER BY time DESC, id"
        return [id for (id,) in self._db.execute(query, (prefix, prefix + _LAST))]

    def __contains__(self, id: str) -> bool:
        return bool(self._db.execute("SELECT 1 FROM receipts WHERE id = ?", (id,)).fetchone())

    def load(self, id: str, *, detail: bool = True) -> Change:
        return receipts.load(self._root, id, detail=detail)

    def heads(self, path: str) -> list[str]:
        return [row[1] for row in self._db.execute(_HEADS, (path, path))]

    def state(self, path: str) -> FileState | None:
        return self._states(path, path).get(path)

    def approved(self, folder: str = "") -> dict[str, FileState]:
        """The approved files in a folder, or in the whole store."""
        prefix = f"{folder}/" if folder else ""
        return self._states(prefix, prefix + _LAST)

    def diverged(self) -> set[str]:
        """Files that two merged branches changed in different ways."""
        query = f"""SELECT path FROM ({_HEADS}) GROUP BY path
                    HAVING count(DISTINCT ifnull(sha256 || mode, '')) > 1"""
        return {path for (path,) in self._db.execute(query, ("", _LAST))}

    def content(self, path: str) -> Content | None:
        """A file's approved bytes, whatever has been done to it by hand since."""
        state = self.state(path)
        if state is None:
            return None
        on_disk = files.read(self._root, path)
        if on_disk and on_disk.state == state:
            return on_disk
        newest = self.load(self.heads(path)[-1])
        if not newest.blobs:
            raise Failed(
                f"{path} was edited by hand, and the receipt that held its approved text is gone",
                f"Restore {receipts.detail_path_of(newest.id)} or the file itself from git.",
            )
        return newest.content(state)

    def history(self, path: str) -> list[str]:
        """The changes that led to a file's approved state, oldest first."""
        query = """SELECT previous FROM follows JOIN receipts r ON r.id = previous
                   WHERE path = ? AND follows.id = ? ORDER BY r.time DESC"""
        chain = self.heads(path)[-1:]
        while chain and (row := self._db.execute(query, (path, chain[-1])).fetchone()):
            if row[0] in chain:
                break
            chain.append(row[0])
        return chain[::-1]

    def touching(self, place: str) -> list[str]:
        """The changes to a file or to anything in a folder, newest first."""
        query = """SELECT id FROM files JOIN receipts USING (id)
                   WHERE path = ? OR path BETWEEN ? AND ? GROUP BY id ORDER BY time DESC"""
        return [id for (id,) in self._db.execute(query, (place, f"{place}/", f"{place}/{_LAST}"))]

    def change_times(self) -> dict[str, str]:
        """When each file was last changed."""
        query = "SELECT path, max(time) FROM files JOIN receipts USING (id) GROUP BY path"
        return dict(self._db.execute(query))

    def linked(self, relation: Relation, target: str) -> list[str]:
        """The changes with this relation to `target`, newest first."""
        query = """SELECT id FROM links JOIN receipts USING (id)
                   WHERE relation = ? AND target = ? ORDER BY time DESC"""
        return [id for (id,) in self._db.execute(query, (relation, target))]

    def targets(self, relation: Relation) -> list[str]:
        query = "SELECT DISTINCT target FROM links WHERE relation = ?"
        return [target for (target,) in self._db.execute(query, (relation,))]

    def undone(self) -> dict[str, str]:
        """Each change that is rolled back at present, with the rollback that did it."""
        query = """SELECT id, target FROM links JOIN receipts USING (id)
                   WHERE relation = 'reverts' ORDER BY time DESC"""
        undone: dict[str, str] = {}
        for rollback, target in self._db.execute(query):
            if rollback not in undone:
                undone.setdefault(target, rollback)
        return undone

    def _states(self, first: str, last: str) -> dict[str, FileState]:
        newest = {
            path: (sha, mode) for path, _, sha, mode in self._db.execute(_HEADS, (first, last))
        }
        return {path: FileState(sha, mode) for path, (sha, mode) in newest.items() if sha}

    def _sync(self, db: sqlite3.Connection) -> None:
        # Read the cache first: a receipt that lands in between must look new, not deleted.
        known = {id for (id,) in db.execute("SELECT id FROM receipts")}
        present = receipts.ids(self._root)
        if known == present:
            return
        with transaction(db):
            if gone := known - present:
                db.execute("CREATE TEMP TABLE gone (id TEXT PRIMARY KEY)")
                db.executemany("INSERT INTO gone VALUES (?)", [(id,) for id in gone])
                for table in ("receipts", "files", "follows", "links"):
                    db.execute(f"DELETE FROM {table} WHERE id IN (SELECT id FROM gone)")
                db.execute("DROP TABLE gone")
            for id in present - known:
                try:
                    _insert(db, self.load(id, detail=False))
                except BadInput as error:
                    notify(str(error))


def _insert(db: sqlite3.Connection, change: Change) -> None:
    assert change.approval
    id, approval = change.id, change.approval
    links: dict[Relation, tuple[str, ...]] = {
        "reverts": change.reverts_all,
        "derived_from": change.derived_from,
        "lesson": change.lesson_keys,
        "session": (change.session,) if change.session else (),
        "author": (change.author,),
    }
    db.execute("INSERT OR IGNORE INTO receipts VALUES (?, ?)", (id, approval.time))
    db.executemany(
        "INSERT OR IGNORE INTO files VALUES (?, ?, ?, ?)",
        [(file.path, id, *(file.after or (None, None))) for file in change.files],
    )
    db.executemany(
        "INSERT OR IGNORE INTO follows VALUES (?, ?, ?)",
        [(path, each, id) for path, previous in approval.previous.items() for each in previous],
    )
    db.executemany(
        "INSERT OR IGNORE INTO links VALUES (?, ?, ?)",
        [(relation, each, id) for relation, targets in links.items() for each in targets],
    )
