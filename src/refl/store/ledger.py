"""What the receipts say, from a cache, so that no question has to read them all.

The prompt hook seldom reads a receipt, so the code for that is imported late.
"""

from __future__ import annotations

import os
import sqlite3
import sys
from collections.abc import Collection, Iterator, Sequence
from contextlib import nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from refl.errors import Failed
from refl.notices import notify
from refl.store import files, purges
from refl.store.database import filling, open_cache, record, recorded, transaction
from refl.store.files import Content, FileState
from refl.store.layout import RECEIPTS, Layout
from refl.store.reader import Reader
from refl.store.stamps import UNSETTLED, stamps_in

if TYPE_CHECKING:
    from refl.store.change import Change
    from refl.store.entry import Entry

FILE = "ledger-6.sqlite"

_SCHEMA = """
CREATE TABLE receipts (id TEXT PRIMARY KEY, time TEXT, kind TEXT) WITHOUT ROWID;
CREATE TABLE files (path TEXT, id TEXT, sha256 TEXT, mode TEXT,
    PRIMARY KEY (path, id)) WITHOUT ROWID;
CREATE TABLE follows (path TEXT, previous TEXT, id TEXT,
    PRIMARY KEY (path, previous, id)) WITHOUT ROWID;
CREATE TABLE links (relation TEXT, target TEXT, id TEXT,
    PRIMARY KEY (relation, target, id)) WITHOUT ROWID;
CREATE TABLE shards (name TEXT PRIMARY KEY, digest TEXT) WITHOUT ROWID;
CREATE TABLE touched (path TEXT PRIMARY KEY, version INTEGER) WITHOUT ROWID;
CREATE INDEX touched_by_version ON touched (version);
CREATE INDEX receipts_by_time ON receipts (time DESC, id);
CREATE INDEX files_by_id ON files (id);
CREATE INDEX follows_by_id ON follows (id);
CREATE INDEX links_by_id ON links (id);
"""
# The receipts for a path that no other receipt follows. A merge can leave more than one.
_HEADS = """
SELECT f.path, f.id, f.sha256, f.mode FROM files f JOIN receipts r ON r.id = f.id
WHERE f.path BETWEEN ? AND ?
  AND NOT EXISTS (SELECT 1 FROM follows n WHERE n.path = f.path AND n.previous = f.id)
ORDER BY f.path, r.time
"""
# A page of files, with each one's receipt if it has a single one.
_WRITTEN = """
SELECT f.path, count(*) = 1 AND NOT EXISTS (SELECT 1 FROM follows n WHERE n.path = f.path),
       f.id, r.time, f.sha256, f.mode
FROM files f CROSS JOIN receipts r ON r.id = f.id
WHERE f.path > ? GROUP BY f.path ORDER BY f.path LIMIT 2000
"""
_GAPS = """
SELECT DISTINCT path, previous FROM follows
WHERE path BETWEEN ? AND ?
  AND NOT EXISTS (SELECT 1 FROM files f WHERE f.path = follows.path AND f.id = previous)
"""
_LAST = "\U0010ffff"

Relation = Literal[
    "reverts", "replaces", "derived_from", "lesson", "session", "author", "approved with"
]
Written = tuple[str, str, Content]  # a file's first change, the time of its last, and its content


class Ledger:
    """The receipts as they are when this is made or last synced."""

    def __init__(self, layout: Layout) -> None:
        self._layout, self._root = layout, layout.root
        self._open()

    def close(self) -> None:
        self._db.close()

    def sync(self) -> None:
        """A purge rewrites receipts and drops the cache, so after one it is opened anew."""
        if purges.made(self._root) == self._purges:
            with suppress(sqlite3.OperationalError):  # as when it is dropped just now
                return self._sync(self._db)
        self.close()
        return self._open()

    def _open(self) -> None:
        self._purges = purges.made(self._root)
        place = self._layout.caches / FILE if purges.catch_up(self._layout) else None
        self._db = open_cache(place, _SCHEMA, self._sync)

    def position(self) -> str:
        """Changes whenever the receipts do. A cache built on the ledger keeps it, to catch up."""
        return f"{recorded(self._db, 'generation')} {recorded(self._db, 'version') or 0}"

    def shard_digests(self) -> dict[str, str]:
        """For each folder of receipts, a digest of its ids. Unlike `position`, alike everywhere."""
        return dict(self._db.execute("SELECT name, digest FROM shards"))

    def touched_since(self, position: str) -> list[str] | None:
        """The paths whose receipts changed. None if the position is from before a rebuild."""
        generation, _, version = position.partition(" ")
        if not generation or generation != recorded(self._db, "generation"):
            return None
        query = "SELECT path FROM touched WHERE version > ?"
        return self._column(query, int(version))

    def paths(self, folder: str = "") -> list[str]:
        """Every file in a folder that a receipt names, removed ones too."""
        prefix = f"{folder}/" if folder else ""
        query = "SELECT DISTINCT path FROM files WHERE path BETWEEN ? AND ?"
        return self._column(query, prefix, prefix + _LAST)

    def path_count(self) -> int:
        return int(self._column("SELECT count(DISTINCT path) FROM files")[0])

    def approved_at(self, id: str) -> str:
        return self._column("SELECT time FROM receipts WHERE id = ?", id)[0]

    def ids(self, prefix: str = "", limit: int | None = None) -> list[str]:
        """Approved changes, newest first."""
        source = "receipts" if prefix else "receipts INDEXED BY receipts_by_time"
        query = f"SELECT id FROM {source} WHERE id BETWEEN ? AND ? ORDER BY time DESC, id LIMIT ?"
        return self._column(query, prefix, prefix + _LAST, -1 if limit is None else limit)

    def paths_of(self, ids: Collection[str]) -> dict[str, list[str]]:
        """The files of those that are approved. A purge leaves a change none."""
        import json

        query = """SELECT id, path FROM receipts LEFT JOIN files USING (id)
                   WHERE id IN (SELECT value FROM json_each(?))"""
        found: dict[str, list[str]] = {}
        for id, path in self._db.execute(query, (json.dumps(list(ids)),)) if ids else ():
            found.setdefault(id, []).extend([path] if path else [])
        return found

    def select(self, query: str, values: Sequence[object]) -> list[Any]:
        """For `ledger_search`, which the hook need not load."""
        return self._db.execute(query, values).fetchall()

    def __contains__(self, id: str) -> bool:
        return bool(self._column("SELECT id FROM receipts WHERE id = ?", id))

    def load(self, id: str, *, detail: bool = True) -> Change:
        from dataclasses import replace

        from refl.store import receipts

        return replace(receipts.load(self._root, id, detail=detail), store=self._root)

    def heads(self, path: str) -> list[str]:
        return [row[1] for row in self._db.execute(_HEADS, (path, path))]

    def state(self, path: str) -> FileState | None:
        return self._states(path, path).get(path)

    def approved(self, folder: str = "") -> dict[str, FileState]:
        """The approved files in a folder, or in the whole store."""
        prefix = f"{folder}/" if folder else ""
        return self._states(prefix, prefix + _LAST)

    def approved_paths(self, folder: str) -> set[str]:
        """The keys of `approved`, in a third of the memory."""
        paths = set()
        for path, _, sha, _ in self._db.execute(_HEADS, (f"{folder}/", f"{folder}/{_LAST}")):
            if sha:
                paths.add(path)
            else:
                paths.discard(path)
        return paths

    def diverged(self) -> set[str]:
        """Files that two merged branches changed in different ways."""
        query = f"""SELECT path FROM ({_HEADS}) GROUP BY path
                    HAVING count(DISTINCT ifnull(sha256 || mode, '')) > 1"""
        return set(self._column(query, "", _LAST))

    def gaps(self, place: str = "") -> dict[str, list[str]]:
        """For each file, the absent receipts that others follow and that no adoption waives."""
        found: dict[str, list[str]] = {}
        for path, absent in self._db.execute(_GAPS, (place, place + _LAST)).fetchall():
            if place and not f"{path}/".startswith(f"{place}/"):
                continue
            heirs = (self.load(id, detail=False) for id in self.linked("derived_from", absent))
            if not any(each.kind == "adopt" and path in each.paths for each in heirs):
                found.setdefault(path, []).append(absent)
        return found

    def written(self, path: str) -> Written | None:
        if (content := self.content(path)) is None:
            return None
        history = self.history(path)
        return history[0], self.approved_at(history[-1]), content

    def every_file(self) -> Iterator[tuple[str, Written | None]]:
        """Every path, with what `written` would give if it has one receipt and matches it."""
        reader, last = Reader(self._root), ""
        while page := self._db.execute(_WRITTEN, (last,)).fetchall():  # pages let writers in
            contents = reader.read(row[0] for row in page)
            for (path, is_only, id, time, sha, mode), (_, found) in zip(
                page, contents, strict=True
            ):
                if is_only and found and found[1] == mode and files.sha256(found[0]) == sha:
                    yield path, (id, time, Content(*found))
                else:
                    yield path, None
            last = page[-1][0]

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
            from refl.store import receipts

            raise Failed(
                f"{path} was edited by hand, and the receipt that held its approved text is gone",
                f"Restore {receipts.detail_path_of(newest.id)} or the file itself from git.",
            )
        return newest.content(state)

    def entry(self, path: str) -> Entry | None:
        """The approved memory at a path."""
        from refl.store.entry import read_entry

        content = self.content(path)
        return read_entry(content.data, path) if content else None

    def earlier(self, path: str, state: FileState) -> Content | None:
        """The bytes that a file once had, if a receipt still holds them."""
        query = "SELECT id FROM files WHERE path = ? AND sha256 = ?"
        changes = map(self.load, self._column(query, path, state.sha256))
        return next((each.content(state) for each in changes if each.blobs), None)

    def history(self, path: str) -> list[str]:
        """The changes that led to a file's approved state, oldest first."""
        query = """SELECT previous FROM follows JOIN receipts r ON r.id = previous
                   WHERE path = ? AND follows.id = ? ORDER BY r.time DESC"""
        chain = self.heads(path)[-1:]
        while chain and (previous := self._column(query, path, chain[-1])):
            if previous[0] in chain:
                break
            chain.append(previous[0])
        return chain[::-1]

    def touching(self, place: str) -> list[str]:
        """The changes to a file or to anything in a folder, newest first."""
        query = """SELECT id FROM files JOIN receipts USING (id)
                   WHERE path = ? OR path BETWEEN ? AND ? GROUP BY id ORDER BY time DESC"""
        return self._column(query, place, f"{place}/", f"{place}/{_LAST}")

    def linked(self, relation: Relation, target: str) -> list[str]:
        """The changes with this relation to `target`, newest first."""
        query = """SELECT id FROM links JOIN receipts USING (id)
                   WHERE relation = ? AND target = ? ORDER BY time DESC"""
        return self._column(query, relation, target)

    def targets(self, relation: Relation) -> list[str]:
        return self._column("SELECT DISTINCT target FROM links WHERE relation = ?", relation)

    def undone(self, owners: Sequence[str] | None = None) -> dict[str, str]:
        """Each change that is rolled back at present, with the rollback that did it.

        With `owners`, only rollbacks that touched their files are looked at.
        """
        query = "SELECT id, target FROM links JOIN receipts USING (id) WHERE relation = 'reverts'"
        if owners:
            query = f"""SELECT l.id, l.target FROM links o CROSS JOIN receipts r ON r.id = o.id
                CROSS JOIN links l INDEXED BY links_by_id ON l.id = o.id AND l.relation = 'reverts'
                WHERE o.relation = 'undoes for' AND o.target IN ({", ".join("?" * len(owners))})"""
        undone: dict[str, str] = {}
        for rollback, target in self._db.execute(f"{query} ORDER BY time DESC", owners or ()):
            if rollback not in undone:
                undone.setdefault(target, rollback)
        return undone

    def undone_by(self, id: str) -> str | None:
        """What `undone` has for one change."""
        return next((each for each in self.linked("reverts", id) if not self.undone_by(each)), None)

    def _column(self, query: str, *values: object) -> list[str]:
        return [value for (value,) in self._db.execute(query, values)]

    def _states(self, first: str, last: str) -> dict[str, FileState]:
        states = {}
        for path, _, sha, mode in self._db.execute(_HEADS, (first, last)):
            if sha:
                states[path] = FileState(sha, sys.intern(mode))
            else:
                states.pop(path, None)
        return states

    def _sync(self, db: sqlite3.Connection) -> None:
        # Adding or deleting a receipt changes its folder's stamp, so only such folders are listed.
        stamps, seen = _shard_stamps(self._root), recorded(db, "stamps")
        if stamps == seen and UNSETTLED not in stamps:
            return
        from refl.store import receipts

        now, before = set(stamps.splitlines()), set(seen.splitlines())
        unsure = (now ^ before) | {line for line in now if UNSETTLED in line}
        shards = sorted({line[:2] for line in unsure})
        if not any(_known(db, each) != receipts.ids_in(self._root, each) for each in shards):
            if stamps != seen:
                with suppress(sqlite3.OperationalError):  # read-only state is still up to date
                    record(db, "stamps", stamps)
            return
        with transaction(db):
            version = int(recorded(db, "version") or 0) + 1
            is_new = not recorded(db, "generation")
            with filling(db) if is_new else nullcontext():
                failed = self._sync_shards(db, shards, None if is_new else version)
            record(db, "version", str(version))
            record(db, "generation", recorded(db, "generation") or os.urandom(8).hex())
            # A damaged receipt is mended in place, which no stamp shows.
            lines = (f"{x[:2]} {UNSETTLED}" if x[:2] in failed else x for x in stamps.splitlines())
            record(db, "stamps", "\n".join(lines))

    def _sync_shards(
        self, db: sqlite3.Connection, shards: list[str], version: int | None
    ) -> set[str]:
        """Returns those with a receipt that cannot be read. A new ledger has no `version`:
        whatever was built on another starts again, so nothing need be marked as touched."""
        from refl.store import ledger_rows, receipts, workers

        touch = "REPLACE INTO touched SELECT path, ? FROM files WHERE id = ?"
        new, failed = [], set()
        for shard in shards:
            known, present = _known(db, shard), receipts.ids_in(self._root, shard)
            new += sorted(present - known)
            for id in known - present:
                db.execute(touch, (version, id))
                for table in ("receipts", "files", "follows", "links"):
                    db.execute(f"DELETE FROM {table} WHERE id = ?", (id,))
        with workers.in_batches(partial(ledger_rows.read, self._root), new) as batches:
            for rows, errors in batches:
                ledger_rows.insert(db, rows)
                for id, message in errors.items():
                    notify(message)
                    failed.add(id[:2])
        if version:
            db.executemany(touch, ((version, id) for id in new))
        for shard in shards:
            db.execute("DELETE FROM shards WHERE name = ?", (shard,))
            if ids := " ".join(sorted(_known(db, shard))):
                digest = files.sha256(ids.encode())[:16]
                db.execute("INSERT INTO shards VALUES (?, ?)", (shard, digest))
        return failed


def _known(db: sqlite3.Connection, shard: str) -> set[str]:
    query = "SELECT id FROM receipts WHERE id BETWEEN ? AND ?"
    return {id for (id,) in db.execute(query, (shard, shard + _LAST))}


def _shard_stamps(root: Path) -> str:
    try:
        stamps = stamps_in(f"{root}/{RECEIPTS}")
    except FileNotFoundError:
        return ""
    return "\n".join([f"{name} {stamp}" for name, stamp in stamps if len(name) == 2])
