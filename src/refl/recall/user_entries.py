"""The index of approved entries, as if it held shared ones and one user's alone."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property

from refl.recall.index import ApprovedEntries, approved_entries
from refl.recall.table import Among, Field, Indexed, Table, filter_for, scopes_of
from refl.recall.user_scope import UserScope
from refl.recall.vector_store import VectorStore
from refl.store.layout import Layout
from refl.store.ledger import Ledger


class UserTable:
    """Other users' entries take no place among the nearest, and do not weigh on a score."""

    def __init__(self, whole: Table, user: str | None) -> None:
        self._whole, self._scopes = whole, scopes_of(user)

    def position(self) -> str:
        return self._whole.position()

    def count(self) -> int:
        return self._in_scope.bit_count()

    def having(self, term: str) -> int:
        return self._whole.having(term) & self._in_scope

    def starting(self, prefix: str) -> int:
        return self._whole.starting(prefix) & self._in_scope

    def expired(self, day: str) -> int:
        return self._whole.expired(day) & self._in_scope

    def in_set(self, bits: Sequence[int]) -> list[Indexed]:
        return self._whole.in_set(bits)

    def select(self, among: Among) -> list[Indexed]:
        return self._whole.select(self._narrowed(among))

    def where(self, field: Field, values: Sequence[str | int], among: Among) -> list[Indexed]:
        return self._whole.where(field, values, self._narrowed(among))

    def foremost(self, section: str, among: Among, k: int) -> list[Indexed]:
        return self._whole.foremost(section, self._narrowed(among), k)

    def newest(self, among: Among, k: int) -> list[Indexed]:
        return self._whole.newest(self._narrowed(among), k)

    def vectors(self, among: Among) -> VectorStore:
        return self._whole.vectors(self._narrowed(among))

    def _narrowed(self, among: Among) -> Among:
        asked = self._scopes if among.scopes is None else among.scopes
        return among._replace(scopes=tuple(each for each in asked if each in self._scopes))

    @cached_property
    def _in_scope(self) -> int:
        return sum(self._whole.having(filter_for("scope", each)) for each in self._scopes)


@contextmanager
def entries_in(layout: Layout, whole: Ledger, scope: UserScope | None) -> Iterator[ApprovedEntries]:
    """All users share one index, so it is brought up to date from the `whole` ledger."""
    with approved_entries(layout, whole) as entries:
        if scope:
            entries.table = UserTable(entries.table, scope.user)
        yield entries
