"""The shared entries and those of recent users, kept in step with the index, and so with git."""

import threading
import time
from collections import OrderedDict, defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple

from refl.errors import Unavailable
from refl.formats import memory
from refl.recall.encoders import Encoders, Settings
from refl.recall.index import ApprovedEntries, approved_entries, with_sound_caches
from refl.recall.table import Among
from refl.recall.warm.head import Head
from refl.recall.warm.shelf import Shelf
from refl.store import project, settings
from refl.store.layout import Layout
from refl.store.ledger import Ledger

# A commit is seen at once. What no commit shows, such as a setting, is seen within this time.
_SECONDS_UNCHECKED = 1.0
_MOST_ROWS = 200_000  # of users; each takes about 1.5 kB
_ROWS_OF_A_SHELF = 3  # what an empty one weighs
EMPTY = Shelf()


class Held(NamedTuple):
    """What holds for every user at one commit."""

    stamp: object
    receipts: str  # the ledger's position
    position: str  # the index's
    settings: Settings
    encoders: Encoders
    served: list[str] | None  # the names of the project that the store is part of
    shared: Shelf


class Shelves:
    def __init__(self, layout: Layout) -> None:
        self._layout, self._head = layout, Head(layout.root)
        self._held: Held | None = None
        self._due = 0.0
        self._own = OrderedDict[str, Shelf]()  # by scope, the least recently used first
        self._own_rows = 0
        self._changing = threading.Lock()

    def at_once(self, scope: str | None) -> tuple[Held, Shelf] | None:
        """With the shelf of a user's scope. None if that would take waiting: call `current`."""
        held = self._held  # first: it is replaced after the users' shelves are
        if not held or held.stamp != self._head.stamp() or time.monotonic() > self._due:
            return None
        if scope is None:
            return held, EMPTY
        try:
            self._own.move_to_end(scope)
            return held, self._own[scope]
        except KeyError:
            return None

    def current(self, scope: str | None) -> tuple[Held, Shelf]:
        if ready := self.at_once(scope):
            return ready
        with self._changing:
            return self.at_once(scope) or with_sound_caches(self._layout, lambda: self._load(scope))

    @contextmanager
    def whole(self) -> Iterator[ApprovedEntries]:
        with (
            closing(Ledger(self._layout)) as ledger,
            approved_entries(self._layout, ledger) as entries,
        ):
            yield entries

    def _load(self, scope: str | None) -> tuple[Held, Shelf]:
        # First: what lands meanwhile is then caught up with later.
        stamp, self._due = self._head.stamp(), time.monotonic() + _SECONDS_UNCHECKED
        values = settings.load(self._layout.root)
        self._layout.claim_state(values["id"])
        with closing(Ledger(self._layout)) as ledger:
            receipts, old = ledger.position(), self._held
            try:
                with approved_entries(self._layout, ledger) as entries:
                    shared, own = self._follow(entries), self._shelf_of(entries, scope)
                    position = entries.position()
            except Unavailable:  # what git has not changed can be served without the database
                if not old or old.receipts != receipts or (scope and scope not in self._own):
                    raise
                shared, own, position = old.shared, self._own.get(scope or "", EMPTY), old.position
        served = project.served_by(self._layout.root)
        self._held = Held(stamp, receipts, position, values, Encoders(values), served, shared)
        return self._held, own

    def _follow(self, entries: ApprovedEntries) -> Shelf:
        """Bring the users' shelves up to date, and return the shared one."""
        old = self._held
        if old and old.position == entries.position():
            return old.shared
        paths = entries.table.touched_since(old.position) if old else None
        if not old or paths is None:
            self._held, self._own, self._own_rows = None, OrderedDict(), 0
            return EMPTY.with_rows(entries.select(Among((memory.SHARED,))))
        by_scope = defaultdict(list)
        for path in paths:
            by_scope[memory.folder_of(path) or memory.SHARED].append(path)
        for scope in filter(self._own.__contains__, by_scope):
            self._own_rows -= _weight(self._own.pop(scope))
        if due := by_scope[memory.SHARED]:
            return old.shared.with_rows(entries.where("path", due), due)
        return old.shared

    def _shelf_of(self, entries: ApprovedEntries, scope: str | None) -> Shelf:
        if scope is None:
            return EMPTY
        if scope not in self._own:
            shelf = EMPTY.with_rows(entries.select(Among((scope,))))
            while self._own and self._own_rows + _weight(shelf) > _MOST_ROWS:
                self._own_rows -= _weight(self._own.popitem(last=False)[1])
            self._own[scope] = shelf
            self._own_rows += _weight(shelf)
        return self._own[scope]


def _weight(shelf: Shelf) -> int:
    return len(shelf) + _ROWS_OF_A_SHELF
