"""Where recorded turns and conversations' histories are kept: what both back ends offer."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from refl.recall.archive import Compaction
from refl.recall.query import View
from refl.recall.turns import Recorded, Turns


class Part(NamedTuple):
    """One user's part of a session. Two users may give their sessions the same id."""

    session: str
    user: str  # empty if it has none


class Session(NamedTuple):
    row: int
    id: str
    user: str
    project: str | None
    time: int  # of its last turn


class NewTurn(NamedTuple):
    id: str  # a digest of its session, user and text
    turn: str  # the id that the transcript gave it
    role: str
    name: str | None
    timestamp: str | None
    time: int
    text: str


class Piece(NamedTuple):
    part: Part
    project: str | None
    turns: Sequence[NewTurn]


class Item(NamedTuple):
    """Of a conversation's history."""

    row: int  # never used again
    part: Part
    json: str


@dataclass(frozen=True)
class Size:
    count: int
    bytes: int

    def to_json(self) -> dict[str, Any]:
        return vars(self)


class Episodes(ABC):
    """`folders` chooses users by the folders of their entries. None stands for everyone."""

    @abstractmethod
    def add(self, pieces: Sequence[Piece]) -> list[NewTurn]:
        """Put each turn at the end of its session, unless it is there. Returns the new ones."""

    @abstractmethod
    def searched(self, view: View | None) -> Turns:
        """With all of their words indexed. With no view, every turn is seen."""

    @abstractmethod
    def sessions(self, folders: Collection[str] | None = None) -> list[Session]:
        """In the order in which they were first recorded."""

    @abstractmethod
    def sessions_named(self, id: str, user: str | None = None) -> list[Session]:
        """One user's, or with None every user's."""

    @abstractmethod
    def turns_of(self, session: Session) -> list[Recorded]: ...

    @abstractmethod
    def with_ids(self, ids: Collection[str]) -> list[Recorded]: ...

    @abstractmethod
    def read(self, turns: Sequence[Recorded]) -> Iterator[tuple[Recorded, str]]:
        """Each with its text, from whichever tier has it."""

    @abstractmethod
    def erase(self, ids: Collection[str], items: Collection[int] = ()) -> None:
        """Turns, with their archived text, vectors and words; and items, by their rows."""

    @abstractmethod
    def compact(self, before: float) -> Compaction:
        """Move the turns up to a time into the archive."""

    @abstractmethod
    def sizes(self) -> tuple[Size, Size]:
        """Turns and the bytes that their text takes: outside the archive, and in it."""

    @abstractmethod
    def items(self, folders: Collection[str] | None = None) -> list[Item]: ...

    @abstractmethod
    def newest_items(self, part: Part, limit: int | None) -> list[Item]:
        """Oldest first."""

    @abstractmethod
    def add_items(self, part: Part, items: Sequence[str]) -> list[int]:
        """They are JSON. Returns their rows."""

    @abstractmethod
    def take_items(self, part: Part, limit: int | None) -> list[str]:
        """Remove the newest, and return them."""
