"""What the index of approved entries holds, and what is asked of the place that holds it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol

from refl.formats import memory
from refl.recall import terms, usage
from refl.store.files import sha256
from refl.store.paths import is_memory

if TYPE_CHECKING:
    from refl.recall.vector_store import VectorStore

# An index made under another version is made again. Raise the number when a row changes.
VERSION = f"7-{sha256(terms.VERSION.encode())[:4]}"
# Filters are terms too, spelled so that no text can give them.
SHARED, SKILL, OF_A_PROJECT, IMPORTANT = "@shared", "@skill", "@project", "@important"
HAS_AN_OCCASION = "@occasion"
OF_THE_OCCASION = "+"  # before each of its terms, so that only a search for a prompt meets them

Field = Literal["row", "path", "id", "signature", "section"]


class Indexed(NamedTuple):
    """An entry's row. It never changes: a new version of the entry gets a new row."""

    row: int
    path: str
    id: str  # a memory's first change, or a skill's name
    sha256: str
    mode: str
    size: int
    changed: float
    scope: str
    project: str | None
    type: str
    expires: str | None
    importance: int
    pinned: bool
    signature: str | None
    section: str | None  # its place in a prompt block
    title: str  # the terms of a memory, or of a skill's name and description
    body: str  # the terms of a skill's instructions, or of a memory's occasion
    filters: str
    keys: str  # by which an instruction file is seen to say the same
    source: str | None  # if it was imported from one: the key of its rule there, and the file

    @property
    def is_skill(self) -> bool:
        return not is_memory(self.path)

    @property
    def usage_key(self) -> str:
        return usage.key_of("skill" if self.is_skill else "memory", self.id)

    @property
    def terms(self) -> str:
        return f"{self.title} {self.body} {self.filters}"


class Among(NamedTuple):
    """The entries that a lookup is about. A field that is None leaves out nothing."""

    scopes: tuple[str, ...] | None = None
    projects: tuple[str | None, ...] | None = None  # None in it: the entries of no project
    day: str | None = None  # on which they have not expired
    skills: bool | None = None  # skills alone, or memories alone

    def has(self, entry: Indexed) -> bool:
        return (
            (self.scopes is None or entry.scope in self.scopes)
            and (self.projects is None or entry.project in self.projects)
            and not (self.day and entry.expires and entry.expires < self.day)
            and (self.skills is None or self.skills == entry.is_skill)
        )


ALL, MEMORIES = Among(), Among(skills=False)


class Table(Protocol):
    """The rows. A set of them is the bits of an integer, which only `in_set` can make rows of."""

    def position(self) -> str:
        """A generation and a version. It changes whenever the rows do."""

    def touched_since(self, position: str) -> list[str] | None:
        """The paths whose rows have come or gone. None if that is no longer known."""

    def count(self) -> int: ...

    def having(self, terms: Sequence[str]) -> list[int]:
        """A set for each term."""

    def starting(self, prefix: str) -> int:
        """Those with a term that starts so."""

    def expired(self, day: str) -> int: ...

    def in_set(self, bits: Sequence[int]) -> list[Indexed]:
        """The rows for which these bits stand."""

    def select(self, among: Among) -> list[Indexed]:
        """In the order of their rows, as `where` gives them too."""

    def lesson_ids(self, among: Among) -> list[str]:
        """Of the rows that have a section, in order. It costs far less than reading them."""

    def where(self, field: Field, values: Sequence[str | int], among: Among) -> list[Indexed]: ...

    def foremost(self, section: str, among: Among, k: int) -> list[Indexed]:
        """The most important, and of those the newest. `among` must name its scopes."""

    def newest(self, among: Among, k: int) -> list[Indexed]: ...

    def vectors(self, among: Among) -> VectorStore: ...


def version_in(earlier: str, position: str) -> int | None:
    """The version of an earlier position, if the present one follows from it."""
    generation, _, version = earlier.partition(" ")
    present, _, latest = position.partition(" ")
    return int(version) if generation == present and int(version) <= int(latest) else None


def scopes_of(user: str | None) -> tuple[str, ...]:
    return (memory.SHARED, memory.folder_for(user)) if user else (memory.SHARED,)


def filter_for(kind: str, value: str) -> str:
    return SHARED if value == memory.SHARED else f"@{kind}_{sha256(value.encode())[:24]}"
