"""The shared shelf and the users', kept in step with the index, and so with git."""

import os
import threading
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple

from refl.errors import Unavailable
from refl.formats.memory import SHARED, folder_of
from refl.recall import indexing
from refl.recall.encoders import Encoders, Settings
from refl.recall.index import ApprovedEntries, approved_entries, with_sound_caches
from refl.recall.table import ALL, Among, Indexed
from refl.recall.warm import users
from refl.recall.warm.head import Head
from refl.recall.warm.shelf import EMPTY, Shelf
from refl.recall.warm.users import UserShelves
from refl.store import project, purges, settings
from refl.store.layout import Layout
from refl.store.ledger import FILE as LEDGER_FILE
from refl.store.ledger import Ledger

# A commit is seen at once. What no commit shows, such as a setting, is seen within this time.
_SECONDS_UNCHECKED = 3.0
_SLOW_TO_REBUILD = 3000  # entries, whose caches take a second


class Loaded(NamedTuple):
    position: str  # the index's
    shared: Shelf
    users: UserShelves
    is_large: bool


class Held(NamedTuple):
    """What holds at one commit."""

    stamp: object
    receipts: str  # the ledger's position
    settings: Settings
    encoders: Encoders
    served: list[str] | None  # the names of the project that the store is part of
    loaded: Loaded
    caches: object  # which files they are; None if a search may as well wait for new ones
    is_behind: bool = False  # then the index itself must not be opened, since that would wait


class Shelves:
    def __init__(self, layout: Layout) -> None:
        self._layout, self._head = layout, Head(layout.root)
        self._held: Held | None = None
        self._due = 0.0
        self._changing, self._rebuilding = threading.Lock(), threading.Lock()

    def at_once(self, scope: str | None) -> tuple[Held, Shelf] | None:
        """With the shelf of a user's scope. None if that would take waiting: call `current`."""
        held = self._held
        if not held or held.stamp != self._head.stamp() or time.monotonic() > self._due:
            return None
        own = held.loaded.users.get(scope)
        return None if own is None else (held, own)

    def current(self, scope: str | None) -> tuple[Held, Shelf]:
        return self.at_once(scope) or self._while_rebuilding(scope) or self._caught_up(scope)

    @contextmanager
    def whole(self) -> Iterator[ApprovedEntries]:
        with (
            closing(Ledger(self._layout)) as ledger,
            approved_entries(self._layout, ledger) as entries,
        ):
            yield entries

    def _caught_up(self, scope: str | None) -> tuple[Held, Shelf]:
        with self._changing:
            return self.at_once(scope) or with_sound_caches(self._layout, lambda: self._load(scope))

    def _while_rebuilding(self, scope: str | None) -> tuple[Held, Shelf] | None:
        """After a purge has dropped a large store's caches, the old shelves serve a while longer.

        A text is still read from a file with the approved hash, so nothing erased or undone is.
        """
        held = self._held
        if not (held and held.caches) or held.caches == _which_caches(self._layout):
            return None
        if (own := held.loaded.users.get(scope)) is None:
            return None
        if self._rebuilding.acquire(blocking=False):
            threading.Thread(target=self._rebuild, args=[held], daemon=True).start()
        no_embedder = {**held.settings, "embedding_model": "none"}  # its vectors are in the index
        return held._replace(settings=no_embedder, is_behind=True), own

    def _rebuild(self, old: Held) -> None:
        try:
            with self._changing:
                with_sound_caches(self._layout, lambda: self._load(None))
        except Exception:  # the next search tries it, and so its caller is told
            self._held, self._due = old._replace(caches=None), 0.0
        finally:
            self._rebuilding.release()

    def _load(self, scope: str | None) -> tuple[Held, Shelf]:
        # First: what lands meanwhile is then caught up with later.
        stamp, self._due = self._head.stamp(), time.monotonic() + _SECONDS_UNCHECKED
        values, old = settings.load(self._layout.root), self._held
        self._layout.claim_state(values["id"])
        with closing(Ledger(self._layout)) as ledger:
            receipts = ledger.position()
            try:
                with approved_entries(self._layout, ledger) as entries:
                    loaded = _followed(old.loaded, entries) if old else _read(entries)
                    own = _shelf_of(scope, loaded.users, entries)
            except Unavailable:  # what git has not changed can be served without the database
                kept = old.loaded.users.get(scope) if old and old.receipts == receipts else None
                if not old or kept is None:
                    raise
                loaded, own = old.loaded, kept
        served = project.served_by(self._layout.root)
        caches = _which_caches(self._layout) if loaded.is_large else None
        self._held = Held(stamp, receipts, values, Encoders(values), served, loaded, caches)
        return self._held, own


def _which_caches(layout: Layout) -> tuple[str, ...]:
    """A cache that is dropped becomes a link to a new file. Another machine's purge drops none."""
    files = (layout.caches / name for name in (LEDGER_FILE, indexing.FILE))
    return purges.made(layout.root), *map(os.path.realpath, files)


def _read(entries: ApprovedEntries) -> Loaded:
    """Every user's entries too if there is room, so that nobody's first search is slower."""
    position, total = entries.position(), entries.count()
    has_all = total <= users.MOST_ROWS
    rows = _by_scope(entries.select(ALL if has_all else Among((SHARED,))))
    shared = EMPTY.with_rows(rows.pop(SHARED, ()))
    loaded = Loaded(position, shared, UserShelves(has_all=has_all), total >= _SLOW_TO_REBUILD)
    for scope, own in rows.items():
        loaded.users.put(scope, EMPTY.with_rows(own))
    return loaded


def _followed(old: Loaded, entries: ApprovedEntries) -> Loaded:
    """The users' shelves are replaced in place. That can be done again, if it fails halfway."""
    if (position := entries.position()) == old.position:
        return old
    if (touched := entries.table.touched_since(old.position)) is None:
        return _read(entries)
    paths, rows, shared = defaultdict(list), _by_scope(entries.where("path", touched)), old.shared
    for path in touched:
        paths[folder_of(path) or SHARED].append(path)
    for scope, due in paths.items():
        if scope == SHARED:
            shared = shared.with_rows(rows[scope], due)
        elif (own := old.users.get(scope)) is not None:
            old.users.put(scope, own.with_rows(rows[scope], due))
    # PostgreSQL reads every row to count them.
    is_large = old.is_large or entries.count() >= _SLOW_TO_REBUILD
    return Loaded(position, shared, old.users, is_large)


def _shelf_of(scope: str | None, held: UserShelves, entries: ApprovedEntries) -> Shelf:
    if (own := held.get(scope)) is None:
        assert scope
        held.put(scope, own := EMPTY.with_rows(entries.select(Among((scope,)))))
    return own


def _by_scope(rows: Iterable[Indexed]) -> defaultdict[str, list[Indexed]]:
    found = defaultdict(list)
    for row in rows:
        found[row.scope].append(row)
    return found
