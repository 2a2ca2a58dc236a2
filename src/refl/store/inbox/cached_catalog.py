"""The catalog of the inbox's files, in a cache that can be deleted at any time.

refl's own writes update it as they go, and record the folders' new change times. So the folders
are listed only when something else has written to them.
"""

import os
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import product
from pathlib import Path
from typing import Any

from refl.errors import BadInput
from refl.store.change import Change
from refl.store.database import is_damage, open_cache, record, recorded, transaction
from refl.store.inbox.cards import card_of, card_of_damaged, labels_of
from refl.store.inbox.catalog import Catalog
from refl.store.inbox.interface import SHELVES, Shelf
from refl.store.stamps import UNSETTLED, stamp_of
from refl.text import encodable

_SCHEMA = """
CREATE TABLE changes (shelf TEXT, stamp TEXT, id TEXT, owner TEXT, rank TEXT, age TEXT,
    source TEXT, kinds TEXT, words TEXT, UNIQUE (id, shelf));
CREATE TABLE change_labels (label INTEGER, shelf TEXT, age TEXT, id TEXT,
    PRIMARY KEY (label, shelf, age, id)) WITHOUT ROWID;
CREATE INDEX changes_by_owner ON changes (shelf, owner);
CREATE INDEX changes_by_rank ON changes (shelf, rank);
CREATE INDEX changes_by_age ON changes (shelf, age);
CREATE INDEX labels_by_id ON change_labels (id, shelf);
"""
# Another program's write in the same clock tick as refl's does not show in a change time. So busy
# folders are listed all the same, but the longer they are, the more seldom.
_TRUSTED_SECONDS_A_FILE = 0.005


class CachedCatalog(Catalog):
    _POSITION = "instr"

    def __init__(self, file: Path, load: Callable[[str, Shelf], Change]) -> None:
        self._file, self._load = file, load
        self._db: sqlite3.Connection | None = None

    def close(self) -> None:
        if self._db:
            self._db.close()
            self._db = None

    @contextmanager
    def following(self, *ids: str) -> Iterator[None]:
        """Around a write to these changes' files. No fault of the cache stops the write."""
        db = None
        with suppress(sqlite3.DatabaseError):
            self._opened().execute("BEGIN IMMEDIATE")
            db = self._db
        try:
            before = self._change_times()
            yield
            with suppress(sqlite3.DatabaseError):
                if db and recorded(db, "times") == before:  # else the next reader lists them
                    for id, shelf in product(ids, SHELVES):
                        self._note(db, id, shelf, self._stamp(id, shelf))
                    record(db, "times", self._change_times())
                    record(db, "settled", "")
                    db.commit()
        finally:
            if not db or db.in_transaction:
                self.close()

    def _select(self, query: str, values: Sequence[object]) -> list[Any]:
        try:
            if self._db:
                self._sync(self._db)
            return self._opened().execute(query, values).fetchall()
        except sqlite3.DatabaseError as error:  # damaged, or dropped by a purge
            self.close()
            if is_damage(error):
                self._file.unlink(missing_ok=True)
            return self._opened().execute(query, values).fetchall()

    def _opened(self) -> sqlite3.Connection:
        if not self._db:
            self._db = open_cache(self._file, _SCHEMA, self._set_up)
        return self._db

    def _set_up(self, db: sqlite3.Connection) -> None:
        # It need not outlast a power cut, and must not keep the words of an erased change.
        db.executescript("PRAGMA synchronous = OFF; PRAGMA secure_delete = ON")
        self._sync(db)

    def _sync(self, db: sqlite3.Connection) -> None:
        if self._is_current(db):
            return
        with transaction(db):
            if self._is_current(db):  # a writer was half way
                return
            folders = (self._file.parent / shelf for shelf in SHELVES)
            is_settled = UNSETTLED not in [stamp_of(str(f)) for f in folders if f.exists()]
            record(db, "times", self._change_times())
            listed = sum(self._list(db, shelf) for shelf in SHELVES)
            record(db, "settled", "yes" if is_settled else "")
            record(db, "trusted until", str(time.time() + listed * _TRUSTED_SECONDS_A_FILE))

    def _is_current(self, db: sqlite3.Connection) -> bool:
        if recorded(db, "times") != self._change_times():
            return False
        return bool(recorded(db, "settled")) or time.time() < float(recorded(db, "trusted until"))

    def _list(self, db: sqlite3.Connection, shelf: Shelf) -> int:
        known = dict(db.execute("SELECT id, stamp FROM changes WHERE shelf = ?", (shelf,)))
        names = []
        with suppress(FileNotFoundError):
            names = os.listdir(self._file.parent / shelf)
        ids = {encodable(name.removesuffix(".json")) for name in names if name.endswith(".json")}
        for id in ids | known.keys():
            if (stamp := self._stamp(id, shelf)) != known.get(id):
                self._note(db, id, shelf, stamp)
        return len(ids)

    def _note(self, db: sqlite3.Connection, id: str, shelf: Shelf, stamp: str | None) -> None:
        for table in ("changes", "change_labels"):
            db.execute(f"DELETE FROM {table} WHERE id = ? AND shelf = ?", (id, shelf))
        if stamp is None:
            return
        try:
            change = self._load(id, shelf)
            card, labels = card_of(change), labels_of(change)
        except BadInput:
            card, labels = card_of_damaged(id), set()
        db.execute("INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", (shelf, stamp, *card))
        rows = [(label, shelf, card.age, id) for label in labels]
        db.executemany("INSERT INTO change_labels VALUES (?, ?, ?, ?)", rows)

    def _stamp(self, id: str, shelf: Shelf) -> str | None:
        try:
            found = os.lstat(f"{self._file.parent}/{shelf}/{id}.json")
        except FileNotFoundError:
            return None
        return f"{found.st_ino} {found.st_mtime_ns} {found.st_size}"

    def _change_times(self) -> str:
        times = dict.fromkeys(SHELVES, 0)
        for shelf in SHELVES:
            with suppress(FileNotFoundError):
                times[shelf] = os.stat(f"{self._file.parent}/{shelf}").st_ctime_ns
        return repr(times)
