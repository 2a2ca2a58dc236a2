"""The lessons that a store has seen, whatever became of them, by their keys or their words."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from heapq import nlargest
from itertools import zip_longest
from typing import Literal

from refl.claims.terms import claim_of
from refl.errors import BadInput
from refl.formats import memory
from refl.recall.index import ApprovedEntries
from refl.store.change import Change
from refl.store.entry import Entry
from refl.store.ledger import Ledger

Fate = Literal[
    "pending", "approved", "rejected", "rolled back", "stated"
]  # by a file of the project

_MOST_NEIGHBOURS, _MOST_REMEMBERED = 12, 32
_MOST_PER_TERM = 40  # keeps the work for one lesson from growing with the queue


@dataclass(unsafe_hash=True)
class Item:
    """Known by its id and path, since one change may write several entries."""

    fate: Fate
    id: str
    path: str
    entry: Entry | None = field(compare=False)  # None for a skill
    change: Change | None = field(default=None, compare=False)  # None for an entry that is in force

    @property
    def folder(self) -> str | None:
        return memory.folder_of(self.path)

    @property
    def stands(self) -> bool:
        """It is a memory that is in force, or may come to be."""
        return bool(self.entry) and self.fate in ("pending", "approved", "stated")

    def is_newer_than(self, entry: Entry) -> bool:
        day = (self.entry.created or "")[:10] if self.entry else ""
        return bool(entry.created and day > entry.created)


class Known:
    def __init__(self, ledger: Ledger, approved: ApprovedEntries, undone: Iterable[str]) -> None:
        self._ledger, self.approved = ledger, approved
        # One lesson is asked about several times on its way into the queue.
        self._approved_near = lru_cache(_MOST_REMEMBERED)(approved.near)
        self._items: dict[str, Item] = {}
        self._by_key: dict[str, str] = {}
        self._by_term: dict[str, list[str]] = defaultdict(list)
        for id in undone:
            with suppress(BadInput):  # `verify` and `log` report a damaged receipt
                self.add(ledger.load(id), "rolled back")

    def add(self, change: Change, fate: Fate) -> None:
        if not change.lesson_keys:
            return
        states_a_lesson = change.kind in ("memory", "adopt") and not change.is_only_about_rules
        entry = change.entry if states_a_lesson else None
        self._items[change.id] = Item(fate, change.id, change.paths[0], entry, change)
        self._by_key |= dict.fromkeys(change.lesson_keys, change.id)
        if entry:
            for key in claim_of(entry.text).keys:
                self._by_term[key].append(change.id)

    def remove(self, id: str) -> None:
        self._items.pop(id, None)

    def restore(self, item: Item) -> None:
        self._items[item.id] = item

    def pending(self) -> list[Item]:
        return [item for item in self._items.values() if item.fate == "pending"]

    def entries(self) -> list[Entry]:
        """The memories of pending, rejected and rolled-back changes."""
        return [item.entry for item in self._items.values() if item.entry]

    def with_keys(self, keys: tuple[str, ...]) -> Iterator[Item]:
        """Pending and rejected changes first, then every one that was ever approved."""
        local = [self._items.get(self._by_key.get(key, "")) for key in keys]
        yield from (item for item in local if item and item.fate != "rolled back")
        for id in dict.fromkeys(id for key in keys for id in self._ledger.linked("lesson", key)):
            if id in self._items:
                yield self._items[id]
            else:
                change = self._ledger.load(id)
                yield Item("approved", id, change.paths[0], change.entry, change)

    def near(self, text: str) -> list[tuple[Item, Entry]]:
        """The memories that share most words with a text, in every scope."""
        shared: dict[str, float] = defaultdict(float)
        for ids in (self._by_term.get(key, []) for key in claim_of(text).keys):
            for id in ids[-_MOST_PER_TERM:]:
                shared[id] += 1 / len(ids)  # a rare term says more
        items = map(self._items.get, nlargest(_MOST_NEIGHBOURS, shared, shared.__getitem__))
        in_force = self._in_force(self._approved_near(text, _MOST_NEIGHBOURS))
        return [(item, item.entry) for item in (*in_force, *items) if item and item.entry]

    def newest(self, k: int) -> list[Item]:
        """Up to `k` memories that are in force, and as many that are not, in turns."""
        others = [item for item in reversed(self._items.values()) if item.entry][:k]
        pairs = zip_longest(self._in_force(self.approved.newest(k)), others)
        return [item for pair in pairs for item in pair if item]

    def get(self, id: str) -> Item | None:
        return self._items.get(id)

    def has_entry_at(self, path: str) -> bool:
        return bool(self._ledger.state(path))

    def is_in_force(self, item: Item) -> bool:
        """An approved change may have been superseded or forgotten since."""
        if item.fate != "approved":
            return False
        if not item.change or item.change.files[0].after == self._ledger.state(item.path):
            return True
        now = self._ledger.entry(item.path) if item.entry else None
        return bool(now and item.entry and now == replace(item.entry, enforce=now.enforce))

    def edits_of(self, item: Item) -> list[Item]:
        """The pending changes that would supersede an entry in force."""
        if not self.is_in_force(item):
            return []
        return [
            each
            for each in self.pending()
            if each.path == item.path and each.entry and each.change
            if each.change.supersedes != each.change.text  # a pin leaves the words as they are
        ]

    def _in_force(self, entries: list[tuple[str, Entry]]) -> list[Item]:
        return [Item("approved", self._ledger.heads(p)[-1], p, entry) for p, entry in entries]
