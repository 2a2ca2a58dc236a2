"""The index's rows, as if there were shared ones and one user's alone."""

from collections.abc import Sequence
from functools import cached_property

from refl.recall.table import Among, Field, Indexed, Table, filter_for
from refl.recall.vector_store import VectorStore


class UserTable:
    """Other users' entries take no place among the nearest, and do not weigh on a score."""

    def __init__(self, whole: Table, scopes: tuple[str, ...]) -> None:
        self._whole, self._scopes = whole, scopes

    def position(self) -> str:
        return self._whole.position()

    def touched_since(self, position: str) -> list[str] | None:
        return self._whole.touched_since(position)

    def count(self) -> int:
        return self._in_scope.bit_count()

    def having(self, terms: Sequence[str]) -> list[int]:
        return [rows & self._in_scope for rows in self._whole.having(terms)]

    def starting(self, prefix: str) -> int:
        return self._whole.starting(prefix) & self._in_scope

    def expired(self, day: str) -> int:
        return self._whole.expired(day) & self._in_scope

    def in_set(self, bits: Sequence[int]) -> list[Indexed]:
        return self._whole.in_set(bits)

    def select(self, among: Among) -> list[Indexed]:
        return self._whole.select(self._narrowed(among))

    def lesson_ids(self, among: Among) -> list[str]:
        return [each.id for each in self.select(among) if each.section]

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
        return sum(self._whole.having([filter_for("scope", each) for each in self._scopes]))
