"""Looking up the entries of the shared shelf and of one user's."""

import hashlib
import os
from collections.abc import Callable, Sequence
from functools import partial
from heapq import nlargest
from itertools import chain, islice

from refl.recall.anchors.doubts import Doubts
from refl.recall.anchors.names import mentions
from refl.recall.index import ApprovedEntries
from refl.recall.query import View
from refl.recall.table import Among, Field, Indexed
from refl.recall.vector_store import VectorStore
from refl.recall.warm.shelf import Shelf
from refl.store.layout import Layout

Whole = Callable[[], ApprovedEntries]  # opens the index itself, for what shelves do not hold

_USUAL_MOST = 16_384  # bytes of a file
_WITHOUT_WAITING = os.O_RDONLY | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)


class ShelfTable:
    """In a set, the user's rows follow the shared ones. No other user's add to its size."""

    def __init__(self, shared: Shelf, own: Shelf, position: str, whole: Whole) -> None:
        self._shared, self._own, self._position, self._whole = shared, own, position, whole
        self._first_own = len(shared.rows)

    def position(self) -> str:
        return self._position

    def touched_since(self, position: str) -> list[str] | None:
        return [] if position == self._position else None

    def count(self) -> int:
        return len(self._shared) + len(self._own)

    def having(self, terms: Sequence[str]) -> list[int]:
        return [self._joined(self._shared.having(term), self._own.having(term)) for term in terms]

    def starting(self, prefix: str) -> int:
        return self._joined(self._shared.starting(prefix), self._own.starting(prefix))

    def expired(self, day: str) -> int:
        return self._joined(self._shared.expired(day), self._own.expired(day))

    def in_set(self, bits: Sequence[int]) -> list[Indexed]:
        shared, own, first_own = self._shared.rows, self._own.rows, self._first_own
        found = [shared[bit] if bit < first_own else own[bit - first_own] for bit in bits]
        return sorted(filter(None, found))

    def select(self, among: Among) -> list[Indexed]:
        return sorted(filter(among.has, chain(self._shared, self._own)))

    def lesson_ids(self, among: Among) -> list[str]:
        return [each.id for each in self.select(among) if each.section]

    def where(self, field: Field, values: Sequence[str | int], among: Among) -> list[Indexed]:
        found = (shelf.where(field, {*values}) for shelf in (self._shared, self._own))
        return sorted(filter(among.has, chain.from_iterable(found)))

    def foremost(self, section: str, among: Among, k: int) -> list[Indexed]:
        found: list[Indexed] = []
        for shelf in (self._shared, self._own):
            found += islice(filter(among.has, shelf.foremost(section)), k)
        return sorted(found, key=lambda each: (-each.importance, -each.changed))[:k]

    def newest(self, among: Among, k: int) -> list[Indexed]:
        return nlargest(k, self.select(among), key=lambda each: (each.changed, each.row))

    def vectors(self, among: Among) -> VectorStore:
        return self._whole().vectors(among)

    def _joined(self, shared: int, own: int) -> int:
        return shared | own << self._first_own if own else shared


class WarmEntries(ApprovedEntries):
    def __init__(self, layout: Layout, table: ShelfTable, whole: Whole, checks_names: bool) -> None:
        """`checks_names` is for a store in a project, whose work tree may lack what is named."""
        super().__init__(layout, table, lambda: whole().caches())
        self._checks_names = checks_names

    def warn_of_strays(self, view: View) -> None:
        """They are never served, and the caller is not who could adopt them."""

    def doubts(self, view: View) -> Doubts:
        return _DoubtsOnDemand(partial(super().doubts, view)) if self._checks_names else _NO_DOUBTS

    def _bytes(self, entry: Indexed) -> bytes | None:
        """In a third of the system calls. What has the approved hash is safe wherever it lies."""
        try:
            file = os.open(f"{self._root}/{entry.path}", _WITHOUT_WAITING)
            try:
                data = os.read(file, _USUAL_MOST)
            finally:
                os.close(file)
        except OSError:
            data = b""
        if hashlib.sha256(data).hexdigest() == entry.sha256:
            return data
        return super()._bytes(entry)


class _DoubtsOnDemand(Doubts):
    """Most entries name no file or script, and for those nothing need be opened."""

    def __init__(self, opened: Callable[[], Doubts] | None) -> None:
        """With None there are none."""
        self._opened = opened

    def about(self, entry: Indexed, text: str) -> str | None:
        if self._opened and (entry.source or mentions(text)):
            return self._opened().about(entry, text)
        return None


_NO_DOUBTS = _DoubtsOnDemand(None)
