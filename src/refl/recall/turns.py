"""Reading the recorded turns that a view may see, on either back end."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import NamedTuple

from refl.errors import BadInput
from refl.recall.hits import Hit
from refl.recall.vector_store import VectorStore

# A turn's row is its session's row, then its place in the session. So a turn's neighbours and its
# session follow from the number alone.
PLACE_BITS = 32
# What ranking knows of a turn without reading it.
SPOKEN, ASKS, DATED, PERSONAL = 1, 2, 4, 8


class Recorded(NamedTuple):
    """A turn without its text, and with its session's names."""

    row: int
    id: str
    turn: str
    role: str
    name: str | None
    timestamp: str | None
    time: int
    length: int  # terms
    traits: int
    block: int | None  # of the archive
    session: str
    user: str  # empty if the session had none
    project: str | None


Mention = tuple[int, int, int]  # a turn's row, how often it has a term, and its length


class Turns(ABC):
    """Nothing outside the view has any effect on an answer.

    With a database each call is a round trip, so those that are needed often take many values.
    """

    count: int
    vectors: VectorStore

    @abstractmethod
    def at(self, rows: Iterable[int]) -> dict[int, Recorded]:
        """In the order of the rows. One that no turn in view has is left out."""

    @abstractmethod
    def with_ids(self, first: str, last: str) -> list[Recorded]:
        """Those whose id is in this range."""

    @abstractmethod
    def between(self, first: int, last: int) -> list[Recorded]:
        """Those whose row is in this range, in order."""

    @abstractmethod
    def text(self, row: int) -> str: ...

    @abstractmethod
    def mentions(self, terms: Iterable[str]) -> dict[str, list[Mention]]:
        """For each term, the turns that have it, in order."""

    @abstractmethod
    def longer_terms(self, starts: Iterable[str], most: int) -> dict[str, list[str]]:
        """For each start, the first terms that go on from it and have no digit or underscore."""

    @abstractmethod
    def traits_during(self, start: float, end: float) -> dict[int, int]:
        """By row, the traits of the turns that were said between these times."""

    @abstractmethod
    def speakers(self) -> list[str]:
        """Sorted."""

    def around(self, prefix: str, before: int, after: int) -> list[Hit]:
        """A turn and its neighbours, in the order in which they were said."""
        start = prefix.strip().lower()
        found = self.with_ids(start, f"{start}g") if start.isalnum() else []
        if len(found) > 1:
            raise BadInput(f"The id {prefix!r} matches {len(found)} turns", "Type more of it.")
        if not found:
            raise BadInput(
                f"No recorded turn in view has the id {prefix!r}",
                "`refl recall --episodes` shows ids; give the same --user and --project here.",
            )
        row = found[0].row
        first, last = rows_of(row >> PLACE_BITS)
        turns = self.between(max(row - before, first), min(row + after, last))
        return [self.hit(each, float(each.row == row)) for each in turns]

    def hit(self, turn: Recorded, score: float) -> Hit:
        return hit_of(turn, self.text(turn.row), score)


def hit_of(turn: Recorded, text: str, score: float) -> Hit:
    return Hit(
        *(turn.id, text, "episodic" if turn.block is None else "archive", score),
        reviewed=False,
        project=turn.project,
        session=turn.session,
        turn=turn.turn,
        role=turn.role,
        name=turn.name,
        timestamp=turn.timestamp,
    )


def rows_of(session: int) -> tuple[int, int]:
    """The first and the last row that a session's turns can have."""
    return session << PLACE_BITS, ((session + 1) << PLACE_BITS) - 1
