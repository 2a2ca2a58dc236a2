"""Looking up approved memories and skills.

The index only finds and ranks. A hit's text is read from a file that matches its receipt.
"""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import date
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from refl.formats import memory
from refl.notices import notify
from refl.recall import bitsets, indexing, postings, strays
from refl.recall.indexing import IMPORTANT, OF_A_PROJECT, SKILL, Indexed, filter_for, skill_texts
from refl.recall.query import View, query_terms, telling, weight
from refl.recall.terms import may_be_short_form
from refl.store import files
from refl.store.database import is_damage, open_cache, recorded
from refl.store.entry_text import text_of
from refl.store.layout import Layout
from refl.store.ledger import Ledger
from refl.store.purges import drop_caches

if TYPE_CHECKING:
    from refl.recall.anchors.doubts import Doubts
    from refl.store.entry import Entry

T = TypeVar("T")

_MOST_WARNINGS = 5
_WEIGHT_STEPS = 15  # bit sets add whole numbers, so the first cut rounds the terms' weights


class ApprovedEntries:
    def __init__(self, layout: Layout, ledger: Ledger, db: sqlite3.Connection) -> None:
        self.db, self._root, self._ledger = db, layout.root, ledger
        self._layout, self._doubts = layout, dict[View, "Doubts"]()
        self._warned: set[str] = set()
        self._rows_with: dict[str, int] = {}

    def near(self, text: str, k: int) -> list[tuple[str, Entry]]:
        """The memories that share most words with a text, of any scope, expired or not."""
        asked = query_terms(text)
        found, weights = self.matching(asked, ~self.having(SKILL), k + 10, strict=False)

        def shared(each: Indexed) -> tuple[float, int]:
            own = set(each.title.split())
            return sum(weights.get(term, 0) for term in own), -len(own)

        return self._approved(sorted(found, key=shared, reverse=True)[:k])

    def near_in(self, view: View, text: str, k: int) -> list[str]:
        """The texts of the memories in view that share most words with a text."""
        among = self.visible(view) & ~self.having(SKILL)
        found = self.matching(query_terms(text), among, k, strict=False)[0]
        return list(filter(None, map(self.text, found)))

    def newest(self, k: int) -> list[tuple[str, Entry]]:
        found = self.select("path GLOB 'memories/*' ORDER BY changed DESC LIMIT ?", k)
        return self._approved(found)

    def matching(
        self, asked: list[str], among: int, k: int, *, strict: bool = True
    ) -> tuple[list[Indexed], dict[str, float]]:
        """About the `k` entries with the most weight of these terms, and the terms' weights.

        `strict` is for a query: light words alone do not count, and a short form does.
        """
        sets = {}
        for term in asked:
            rows = self.having(term)
            if strict and not rows & among and may_be_short_form(term):
                rows = postings.rows_starting(self.db, term)
            if rows:
                sets[term] = rows
        eligible = 0
        for term in sets.keys() & (telling(asked) if strict else asked):
            eligible |= sets[term]
        if not (eligible := eligible & among):
            return [], {}
        total = self.count()
        weights = {term: weight(term, rows.bit_count(), total) for term, rows in sets.items()}
        step = max(weights.values()) / _WEIGHT_STEPS
        weighted = [(sets[term], round(value / step) or 1) for term, value in weights.items()]
        weighted.append((self.having(IMPORTANT), 1))
        return self.at(bitsets.heaviest(weighted, eligible, k)), weights

    def visible(self, view: View) -> int:
        """The rows that a view may see today, as a bit set."""
        rows = 0
        for scope in _scopes(view):
            rows |= self.having(filter_for("scope", scope))
        if (others := self.having(OF_A_PROJECT)) and view.projects is not None:
            for name in view.projects:
                others &= ~self.having(filter_for("project", name))
            rows &= ~others
        expired = self.db.execute("SELECT row FROM entries WHERE expires < ?", (_today(),))
        return rows & ~bitsets.from_rows([row for (row,) in expired])

    def in_section(self, section: str, view: View, k: int) -> list[Indexed]:
        """The most important, and of those the newest."""
        condition, values = visibility(view)
        order = "ORDER BY importance DESC, changed DESC LIMIT ?"
        found = [
            each
            for scope in _scopes(view)  # one at a time, so that the index gives the order
            for each in self.select(
                f"section = ? AND scope = ? AND {condition} {order}", section, scope, *values, k
            )
        ]
        return sorted(found, key=lambda each: (-each.importance, -each.changed))[:k]

    def having(self, term: str) -> int:
        if term not in self._rows_with:
            self._rows_with[term] = postings.rows_with(self.db, term)
        return self._rows_with[term]

    def count(self) -> int:
        return int(recorded(self.db, "count") or 0)

    def at(self, rows: Iterable[int]) -> list[Indexed]:
        return self.select("row IN (SELECT value FROM json_each(?))", json.dumps(list(rows)))

    def select(self, condition: str = "1", *values: object) -> list[Indexed]:
        rows = self.db.execute(f"SELECT * FROM entries WHERE {condition}", values)
        return list(map(Indexed._make, rows))

    def text(self, entry: Indexed) -> str | None:
        """None, with a warning, if the file is not what was approved."""
        content = files.read(self._root, entry.path)
        if content is None or content.state != (entry.sha256, entry.mode):
            self._warn(entry.path)
            return None
        if entry.is_skill:
            return "\n\n".join(skill_texts(entry.path, content.data)).strip()
        return text_of(content.data, entry.path)

    def doubts(self, view: View) -> Doubts:
        from refl.recall.anchors.doubts import Doubts  # most prompts find no entry

        if view not in self._doubts:
            self._doubts[view] = Doubts(self._layout, self._ledger, self.db, view)
        return self._doubts[view]

    def warn_of_strays(self, view: View) -> None:
        folders = ["skills", *_scopes(view)]
        for path in strays.find(self.db, self._root, self._ledger, folders, self.count()):
            self._warn(path)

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

        contents = ((each.path, self._ledger.content(each.path)) for each in found)
        return [(path, read_entry(each.data, path)) for path, each in contents if each]


@contextmanager
def approved_entries(layout: Layout, ledger: Ledger) -> Iterator[ApprovedEntries]:
    sync = partial(indexing.sync, ledger=ledger)
    with closing(open_cache(layout.caches / indexing.FILE, indexing.SCHEMA, sync)) as db:
        yield ApprovedEntries(layout, ledger, db)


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


def visibility(view: View) -> tuple[str, list[object]]:
    """What `ApprovedEntries.visible` gives, as a condition on `entries` and its values."""
    condition = """scope IN (?, ?) AND (expires IS NULL OR expires >= ?)
        AND (project IS NULL OR ? OR project IN (SELECT value FROM json_each(?)))"""
    projects = [view.projects is None, json.dumps(view.projects or [])]
    return condition, [memory.SHARED, memory.folder_for(view.user), _today(), *projects]


def _scopes(view: View) -> list[str]:
    return [memory.SHARED, *([memory.folder_for(view.user)] if view.user else [])]


def _today() -> str:
    return date.today().isoformat()
