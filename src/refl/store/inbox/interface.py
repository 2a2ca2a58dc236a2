"""What every inbox does, and the form in which each keeps a change."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import TYPE_CHECKING, Literal, NamedTuple

from refl.errors import BadInput, WrongState
from refl.store import records
from refl.store.change import Change
from refl.store.layout import Layout

if TYPE_CHECKING:
    from refl.store.inbox.catalog import Catalog

# `purged` holds only ids, which tell that a change was erased and not lost.
Shelf = Literal["inbox", "rejected", "replaced", "purged"]
SHELVES: tuple[Shelf, ...] = ("inbox", "rejected", "replaced")

Relation = Literal["session", "lesson", "replaces", "derived_from", "path", "proposer"]
Loaded = tuple[list[Change], list[BadInput]]  # the readable changes, and an error for each other


class Wanted(NamedTuple):
    """Which changes are meant. With `owners` or `link`, the others cost nothing."""

    shelf: Shelf = "inbox"
    owners: Sequence[str] | None = None  # as in `store.owners`
    link: tuple[Relation, str] | None = None  # for `path`, a change's first
    kind: str | None = None  # or a memory's type
    words: Sequence[str] = ()  # each is part of its text, summary, quotes, paths or id


class Inbox(ABC):
    @abstractmethod
    def ids(self, shelf: Shelf = "inbox") -> list[str]: ...

    @abstractmethod
    def has(self, id: str, shelf: Shelf = "inbox") -> bool: ...

    @abstractmethod
    def load(self, id: str, shelf: Shelf = "inbox") -> Change: ...

    @abstractmethod
    def load_all(self, shelf: Shelf = "inbox") -> Loaded:
        """Oldest first."""

    @abstractmethod
    def find(self, wanted: Wanted) -> list[Change]:
        """Oldest first, without the damaged ones."""

    @abstractmethod
    def count(self, wanted: Wanted) -> int:
        """For the limits, so it includes shared changes that a user does not see."""

    @abstractmethod
    def rejection_reason(self, id: str) -> str | None: ...

    @abstractmethod
    def add(self, change: Change, shelf: Shelf = "inbox") -> None:
        """Or write it anew, if it is there."""

    @abstractmethod
    def amend(self, change: Change) -> None:
        """Save a pending change's new evidence or warnings, unless it was decided meanwhile."""

    @abstractmethod
    def move(self, id: str, to: Shelf, source: Shelf = "inbox") -> None:
        """Raises `WrongState` if another process was first."""

    @abstractmethod
    def discard(self, id: str) -> None:
        """Remove a pending change, and leave no trace."""

    @abstractmethod
    def erase(self, id: str) -> None:
        """Remove a change from every shelf, and note its id as purged."""

    @abstractmethod
    def at_once(self) -> AbstractContextManager[object]:
        """In a database, the writes of this block all happen or none does."""


class WholeInbox(Inbox):
    """Every user's changes, on one back end."""

    catalog: Catalog

    def __init__(self, layout: Layout) -> None:
        self._layout = layout

    def find(self, wanted: Wanted) -> list[Change]:
        return self.load_each([card.id for card in self.catalog.cards(wanted)], wanted.shelf)[0]

    def count(self, wanted: Wanted) -> int:
        return self.catalog.count(wanted)

    @abstractmethod
    def load_each(self, ids: Sequence[str], shelf: Shelf = "inbox") -> Loaded:
        """Oldest first. Those that have left the shelf are left out."""

    @abstractmethod
    def reasons(self) -> dict[str, str]:
        """Why changes were rejected, by id. A reason stays when its change is reopened."""

    @abstractmethod
    def set_reason(self, id: str, reason: str | None) -> None: ...

    @abstractmethod
    def remove(self, *ids: str) -> None:
        """Take changes off whichever shelves they are on, with their reasons."""

    @abstractmethod
    def close(self) -> None: ...

    def _decoded(self, id: str, data: bytes, name: object, shelf: Shelf) -> Change:
        with records.reading(name, if_damaged(id, shelf)):
            record = records.load(data, name)
            change = records.parse_detail(records.parse_head(record), record)
            if change.id != id:
                raise ValueError("its content does not match its name")
            tag = records.string(record.get("proposer_tag", "")) or None
        provisional = bool(record.get("provisional"))
        return replace(change, provisional=provisional, proposer_tag=tag, store=self._layout.root)


def encoded(change: Change) -> bytes:
    record = records.head(change) | records.detail(change)
    if change.proposer_tag:
        record["proposer_tag"] = change.proposer_tag
    return records.dump(record | {"provisional": change.provisional})


def oldest_first(changes: list[Change]) -> list[Change]:
    return sorted(changes, key=lambda change: (change.created, change.id))


def if_damaged(id: str, shelf: Shelf) -> str:
    return f"Set it aside with `refl reject {id}`." if shelf == "inbox" else "Delete it."


def gone(id: str) -> WrongState:
    return WrongState(f"{id} was decided or replaced just now", f"See `refl diff {id}`.")
