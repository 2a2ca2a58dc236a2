"""Looking up approved memories and skills.

The index only finds and ranks. A hit's text is read from a file that matches its receipt.
"""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import date
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from refl.notices import notify
from refl.recall import bitsets, indexing, strays
from refl.recall.query import View, query_terms, telling, weight
from refl.recall.sqlite_table import SqliteTable
from refl.recall.table import (
    ALL,
    HAS_AN_OCCASION,
    IMPORTANT,
    MEMORIES,
    OF_A_PROJECT,
    OF_THE_OCCASION,
    SKILL,
    Among,
    Field,
    Indexed,
    Table,
    filter_for,
    scopes_of,
)
from refl.recall.terms import may_be_short_form
from refl.store import files
from refl.store.database import is_damage, open_cache
from refl.store.entry_text import text_of
from refl.store.layout import Layout
from refl.store.ledger import Ledger
from refl.store.purges import drop_cache, drop_caches

if TYPE_CHECKING:
    from refl.recall.anchors.doubts import Doubts
    from refl.recall.vector_store import VectorStore
    from refl.store.entry import Entry

T = TypeVar("T")

_MOST_WARNINGS = 5
_WEIGHT_STEPS = 15  # bit sets add whole numbers, so the first cut rounds the terms' weights


# The second is for notes of what was found out about files on this machine.
Caches = tuple[Ledger, sqlite3.Connection]


class ApprovedEntries:
    def __init__(self, layout: Layout, table: Table, caches: Callable[[], Caches]) -> None:
        """Most lookups need no `caches`, so a long-lived process opens them on demand."""
        self._layout, self._root, self.table, self.caches = layout, layout.root, table, caches
        self._doubts: dict[View, Doubts] = {}
        self._warned: set[str] = set()
        self._rows_with: dict[str, int] = {}

    @property
    def ledger(self) -> Ledger:
        return self.caches()[0]

    @property
    def notes(self) -> sqlite3.Connection:
        return self.caches()[1]

    def position(self) -> str:
        """Changes whenever the entries do."""
        return self.table.position()

    def count(self) -> int:
        return self.table.count()

    def in_view(self, view: View, *, skills: bool | None = None) -> Among:
        """What a view may see today."""
        # To name a folder's project takes a while, and many stores have no use for it.
        projects = view.projects if self._having(OF_A_PROJECT) else None
        names = None if projects is None else (None, *projects)
        return Among(scopes_of(view.user), names, date.today().isoformat(), skills)

    def select(self, among: Among = ALL) -> list[Indexed]:
        return self.table.select(among)

    def where(self, field: Field, values: Iterable[str | int], among: Among = ALL) -> list[Indexed]:
        return self.table.where(field, wanted, among) if (wanted := list(values)) else []

    def at(self, rows: Iterable[int]) -> list[Indexed]:
        return self.where("row", rows)

    def skill(self, name: str) -> list[Indexed]:
        return [each for each in self.where("section", ["skills"]) if each.id == name]

    def expired(self) -> list[Indexed]:
        return self._in_set(self.table.expired(date.today().isoformat()))

    def of_projects(self, among: Among) -> list[Indexed]:
        return self._in_set(self._having(OF_A_PROJECT) & self._set_of(among))

    def in_section(self, section: str, view: View, k: int) -> list[Indexed]:
        """The most important, and of those the newest."""
        return self.table.foremost(section, self.in_view(view), k)

    def newest(self, k: int) -> list[tuple[str, Entry]]:
        return self._approved(self.table.newest(MEMORIES, k))

    def vectors(self, among: Among) -> VectorStore:
        return self.table.vectors(among)

    def near(self, text: str, k: int) -> list[tuple[str, Entry]]:
        """The memories that share most words with a text, of any scope, expired or not."""
        found, weights = self.matching(query_terms(text), MEMORIES, k + 10, strict=False)

        def shared(each: Indexed) -> tuple[float, int]:
            own = set(each.title.split())
            return sum(value for term, value in weights.items() if term in own), -len(own)

        return self._approved(sorted(found, key=shared, reverse=True)[:k])

    def near_in(self, view: View, text: str, k: int) -> list[str]:
        """The texts of the memories in view that share most words with a text."""
        among = self.in_view(view, skills=False)
        found = self.matching(query_terms(text), among, k, strict=False)[0]
        return list(filter(None, map(self.text, found)))

    def matching(
        self,
        asked: list[str],
        among: Among,
        k: int,
        *,
        strict: bool = True,
        by_occasion: bool = False,
    ) -> tuple[list[Indexed], dict[str, float]]:
        """About the `k` entries with the most weight of these terms, and the terms' weights.

        `strict` is for a query: light words alone do not count, and a short form does.
        """
        sets, allowed = {}, self._set_of(among)
        by_occasion = by_occasion and bool(self._having(HAS_AN_OCCASION) & allowed)
        self._look_up([*asked, *(OF_THE_OCCASION + term for term in asked if by_occasion)])
        for term in asked:
            rows = self._having(term)
            if strict and not rows & allowed and may_be_short_form(term):
                rows = self.table.starting(term)
            if by_occasion:
                rows |= self._having(OF_THE_OCCASION + term)
            if rows:
                sets[term] = rows
        eligible = 0
        for term in sets.keys() & (telling(asked) if strict else asked):
            eligible |= sets[term]
        if not (eligible := eligible & allowed):
            return [], {}
        total = self.count()
        weights = {term: weight(term, rows.bit_count(), total) for term, rows in sets.items()}
        step = max(weights.values()) / _WEIGHT_STEPS
        weighted = [(sets[term], round(value / step) or 1) for term, value in weights.items()]
        weighted.append((self._having(IMPORTANT), 1))
        if among.scopes and among.scopes[1:]:  # of equals, the user's own come first
            own = self._having(filter_for("scope", among.scopes[1]))
            weighted = [(own, 1), *((rows, 2 * value) for rows, value in weighted)]
        return self.table.in_set(bitsets.heaviest(weighted, eligible, k)), weights

    def text(self, entry: Indexed) -> str | None:
        """None, with a warning, if the file is not what was approved."""
        if (data := self._bytes(entry)) is None:
            return None
        if entry.is_skill:
            from refl.recall.entry_rows import skill_texts  # the hook seldom needs that module

            return "\n\n".join(skill_texts(entry.path, data)).strip()
        return text_of(data, entry.path)

    def doubts(self, view: View) -> Doubts:
        from refl.recall.anchors.doubts import Doubts  # most prompts find no entry

        if view not in self._doubts:
            self._doubts[view] = Doubts(self._layout, self.ledger, self.notes, view)
        return self._doubts[view]

    def warn_of_strays(self, view: View) -> None:
        folders = ["skills", *scopes_of(view.user)]
        for path in strays.find(self.notes, self._root, self.ledger, folders, self.count()):
            self._warn(path)

    def _bytes(self, entry: Indexed) -> bytes | None:
        content = files.read(self._root, entry.path)
        if content is None or content.state != (entry.sha256, entry.mode):
            self._warn(entry.path)
            return None
        return content.data

    def _having(self, term: str) -> int:
        if term not in self._rows_with:
            self._look_up([term])
        return self._rows_with[term]

    def _look_up(self, terms: Iterable[str]) -> None:
        """Together, since with a database each lookup is a round trip."""
        if new := [term for term in terms if term not in self._rows_with]:
            self._rows_with.update(zip(new, self.table.having(new), strict=True))

    def _set_of(self, among: Among) -> int:
        rows = -1 if among.scopes is None else 0
        for scope in among.scopes or ():
            rows |= self._having(filter_for("scope", scope))
        if among.projects is not None:
            allowed = ~self._having(OF_A_PROJECT) if None in among.projects else 0
            for name in filter(None, among.projects):
                allowed |= self._having(filter_for("project", name))
            rows &= allowed
        if among.skills is not None:
            rows &= self._having(SKILL) if among.skills else ~self._having(SKILL)
        expired = self.table.expired(among.day) if among.day else 0
        return rows & ~expired if expired else rows

    def _in_set(self, rows: int) -> list[Indexed]:
        return self.table.in_set(bitsets.members(rows))

    def _warn(self, path: str) -> None:
        if path in self._warned:
            return
        self._warned.add(path)
        if len(self._warned) <= _MOST_WARNINGS:
            notify(
                f"{path} is left out: no receipt explains it as it is. "
                f"Run `refl adopt {path}`, or undo the edit."
            )
        elif len(self._warned) == _MOST_WARNINGS + 1:
            notify("More files are left out. `refl status` lists them.")

    def _approved(self, found: list[Indexed]) -> list[tuple[str, Entry]]:
        from refl.store.entry import read_entry

        contents = ((each.path, self.ledger.content(each.path)) for each in found)
        return [(path, read_entry(each.data, path)) for path, each in contents if each]


@contextmanager
def approved_entries(
    layout: Layout, ledger: Ledger, scopes: tuple[str, ...] | None = None
) -> Iterator[ApprovedEntries]:
    """Brought up to date. With `scopes`, it is as if there were no entries but theirs."""
    if layout.database:
        from refl.recall.postgres.entry_sync import opened

        with opened(layout, ledger, scopes) as (shared, notes):
            yield ApprovedEntries(layout, shared, lambda: (ledger, notes))
        return
    sync = partial(indexing.sync, layout=layout, ledger=ledger)
    with closing(open_cache(layout.caches / indexing.FILE, indexing.SCHEMA, sync)) as db:
        table = _narrowed(SqliteTable(db), scopes)
        yield ApprovedEntries(layout, table, lambda: (ledger, db))


def _narrowed(table: Table, scopes: tuple[str, ...] | None) -> Table:
    if scopes is None:
        return table
    from refl.recall.user_table import UserTable  # the hook has no use for it

    return UserTable(table, scopes)


def forget_purged(layout: Layout) -> None:
    """Take what a purge has erased out of the database now. An embedded index is deleted whole."""
    if layout.database:
        from refl.recall.postgres import entry_sync

        entry_sync.forget_purged(layout)


def forget_turns(layout: Layout) -> None:
    """Read the lessons' occasions again, so that no word of an erased turn stays in the index."""
    if layout.database:
        forget_purged(layout)
    else:
        drop_cache(layout, "index")  # the ledger stays, which whoever erased them has open


def with_sound_caches(layout: Layout, job: Callable[[], T]) -> T:
    """Opening a cache reads little of it, so damage can also show in the middle of a job."""
    try:
        return job()
    except sqlite3.DatabaseError as error:
        if not is_damage(error):
            raise
    notify("The search index was damaged and is being rebuilt.")
    drop_caches(layout)
    return job()
