"""The index of approved entries, as if it held shared ones and one user's alone."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

from refl.formats import memory
from refl.recall.index import ApprovedEntries, approved_entries
from refl.recall.indexing import Indexed, filter_for
from refl.recall.user_scope import UserScope
from refl.store.layout import Layout
from refl.store.ledger import Ledger


class UserEntries(ApprovedEntries):
    """Other users' entries take no place among the nearest, and do not weigh on a score."""

    def __init__(
        self, layout: Layout, ledger: Ledger, db: sqlite3.Connection, scope: UserScope
    ) -> None:
        super().__init__(layout, ledger, db)
        self._folders = memory.SHARED, memory.folder_for(scope.user)

    def having(self, term: str) -> int:
        return super().having(term) & self._rows_in_scope

    def count(self) -> int:
        return self._rows_in_scope.bit_count()

    def select(self, condition: str = "1", *values: object) -> list[Indexed]:
        # The plus keeps SQLite from choosing its index by this condition.
        return super().select(f"+scope IN (?, ?) AND {condition}", *self._folders, *values)

    @cached_property
    def _rows_in_scope(self) -> int:
        having = super().having
        shared, own = (having(filter_for("scope", folder)) for folder in self._folders)
        return shared | own


@contextmanager
def entries_in(layout: Layout, whole: Ledger, scope: UserScope | None) -> Iterator[ApprovedEntries]:
    """All users share one index, so it is brought up to date from the `whole` ledger."""
    with approved_entries(layout, whole) as entries:
        yield UserEntries(layout, whole, entries.db, scope) if scope else entries
