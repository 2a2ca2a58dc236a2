"""Recall and context for a process that serves many users, and keeps the index in memory."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, nullcontext
from datetime import date
from functools import cache
from typing import NamedTuple, TypeVar

from refl.formats import memory
from refl.recall.context import Block
from refl.recall.encoders import Encoders
from refl.recall.hits import Hit
from refl.recall.index import ApprovedEntries, with_sound_caches
from refl.recall.query import View
from refl.recall.service import Recall
from refl.recall.table import Indexed
from refl.recall.warm.counting import Counting
from refl.recall.warm.entries import ShelfTable, WarmEntries
from refl.recall.warm.shelf import EMPTY, Shelf
from refl.recall.warm.shelves import Held, Shelves
from refl.store import project
from refl.store.layout import Layout

T = TypeVar("T")

# Beyond these, a search takes too long to be made on an event loop.
_LONGEST_AT_ONCE, _MOST_AT_ONCE, _BUDGET_AT_ONCE = 2000, 30, 4000


class Asker(NamedTuple):
    user: str | None = None
    project: str | None = None  # its name, or the address of its remote
    session: str | None = None  # without one, a user's requests of one day count as a session
    shared: bool = True  # False leaves the user's own entries alone in view


class Searcher:
    """It gives what `Proposer.recall` and `context_block` do, and counts that as served.

    Any number of threads may use it. It has no current folder, and cannot propose or decide.
    """

    def __init__(self, layout: Layout) -> None:
        self._layout, self._shelves, self._counting = layout, Shelves(layout), Counting(layout)

    def recall(
        self, asker: Asker, query: str, k: int = 10, episodes: bool = False, explain: bool = False
    ) -> list[Hit]:
        hits = self._waiting(asker, lambda recall: recall.search(query, k, episodes, explain))
        self._note_hits(asker, hits)
        return hits

    def recall_with_rows(self, asker: Asker, query: str, k: int) -> list[tuple[Hit, Indexed]]:
        """Nothing counts as served: the caller passes on only some, and calls `note_served`."""

        def job(recall: Recall) -> list[tuple[Hit, Indexed]]:
            rows = recall.rows_of(hits := recall.search(query, k, False, False))
            return [(hit, rows[hit.path]) for hit in hits]

        return self._waiting(asker, job)

    def recall_at_once(
        self, asker: Asker, query: str, k: int = 10, episodes: bool = False, explain: bool = False
    ) -> list[Hit] | None:
        """None if it would have to wait: for the index, a database, git or a model."""
        if episodes or k > _MOST_AT_ONCE or not (recall := self._at_once(asker, query)):
            return None
        hits = recall.search(query, k, False, explain)
        self._note_hits(asker, hits)
        return hits

    def context(
        self, asker: Asker, query: str | None = None, budget: int = 2000, skills: Sequence[str] = ()
    ) -> Block:
        block = self._waiting(asker, lambda recall: recall.context(query, skills, budget))
        self._note_block(asker, block)
        return block

    def context_at_once(
        self, asker: Asker, query: str | None = None, budget: int = 2000, skills: Sequence[str] = ()
    ) -> Block | None:
        """None where `recall_at_once` would be, or if there is much to read."""
        if budget > _BUDGET_AT_ONCE or not (recall := self._at_once(asker, query or "")):
            return None
        block = recall.context(query, skills, budget)
        self._note_block(asker, block)
        return block

    def note_served(self, asker: Asker, memories: list[str]) -> None:
        """For `refl report`."""
        self._counting.served(memories, asker.session or f"http-{date.today()}", asker.user)

    def prepare(self) -> None:
        """Do now what the first search would."""
        self._shelves.current(None)

    def finish_counting(self) -> None:
        """Counts are written a moment after the search, so call this at the end."""
        self._counting.finish()

    def _at_once(self, asker: Asker, query: str) -> Recall | None:
        if len(query) > _LONGEST_AT_ONCE or not (ready := self._shelves.at_once(_scope_of(asker))):
            return None
        held, own = ready
        if held.encoders.usable or held.served is not None:
            return None
        return self._recall(asker, held, own, _never, held.encoders)

    def _waiting(self, asker: Asker, job: Callable[[Recall], T]) -> T:
        def attempt() -> T:
            held, own = self._shelves.current(_scope_of(asker))
            with ExitStack() as stack:
                whole = cache(lambda: stack.enter_context(self._shelves.whole()))
                return job(self._recall(asker, held, own, whole, Encoders(held.settings)))

        return with_sound_caches(self._layout, attempt)

    def _recall(
        self,
        asker: Asker,
        held: Held,
        own: Shelf,
        whole: Callable[[], ApprovedEntries],
        encoders: Encoders,
    ) -> Recall:
        layout = self._layout
        view = View(layout.root, asker.user, layout.root)
        view.projects = _projects(asker.project, held.served)
        shared = held.loaded.shared if asker.shared else EMPTY
        table = ShelfTable(shared, own, held.loaded.position, whole)
        checks_names = held.served is not None and not held.is_behind
        entries = WarmEntries(layout, table, whole, checks_names)
        return Recall(layout, view, lambda: nullcontext(entries), encoders, self._counting.used)

    def _note_hits(self, asker: Asker, hits: list[Hit]) -> None:
        self.note_served(asker, [hit.id for hit in hits if hit.tier == "semantic"])

    def _note_block(self, asker: Asker, block: Block) -> None:
        self.note_served(asker, [each.id for each in block.included if not each.is_skill])


def _scope_of(asker: Asker) -> str | None:
    return memory.folder_for(asker.user) if asker.user else None


def _projects(named: str | None, served: list[str] | None) -> list[str] | None:
    """With none named, the store's own project; all of them if it stands alone."""
    if not (named := named and named.strip()):
        return served
    name = project.of_address(named) or project.of_address(f"https://{named}") or named
    return served if served and name in served else [name]


def _never() -> ApprovedEntries:
    raise AssertionError("a search by words in a store that stands alone needs only the shelves")
