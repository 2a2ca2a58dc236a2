"""Where uses, the report's events and the notes of approvals are kept: what both back ends offer.

Noting is on recall's path and the hook's, so `usage` and `tally` do it without this.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from refl.recall.tally import Event
from refl.recall.usage import Use
from refl.store.layout import Layout
from refl.text import encodable

EVENT_COLUMNS = 'what, id, time, session, "user", project, turn, times'
_COUNTS_SESSIONS = ("served", "spoke")
_HOUR = 3600


class ApprovalNote(NamedTuple):
    """What a project was like when a file was approved. It holds nobody's words."""

    change: str
    sha256: str  # of the file
    head: str | None  # the project's
    starts: list[int]  # where in the text the names begin that were on disk


class Counts(Protocol):
    """`folders` chooses users by the folders of their entries. None stands for everyone."""

    def uses(self) -> dict[str, Use]: ...

    def add(self, uses: Mapping[str, Use], events: Iterable[Event]) -> None: ...

    def erase_uses(self, keys: Collection[str]) -> None: ...

    def select(
        self, query: str, values: Sequence[object], folders: Collection[str] | None
    ) -> list[tuple[Any, ...]]:
        """`query` follows `WITH noted AS (those users' events)`, in SQL that both sides know."""

    def erase_events(self, events: Collection[Event], user: str | None) -> None:
        """Of `user`, it also drops what other processes have noted and not yet written."""

    def note_approvals(self, notes: Sequence[ApprovalNote]) -> None: ...

    def approval_notes(self, change: str) -> list[ApprovalNote]: ...


def of(layout: Layout) -> Counts:
    if layout.database:
        from refl.recall.postgres.counts import PostgresCounts

        return PostgresCounts(layout)
    from refl.recall.embedded.counts import EmbeddedCounts

    return EmbeddedCounts(layout)


def as_kept(event: Event) -> Event:
    return Event._make(encodable(each) if isinstance(each, str) else each for each in event)


def identity(event: Event) -> tuple[str, str, str, str, str, int]:
    """A turn has one row. A session has one for each hour, which is enough to tell a period."""
    seconds = _HOUR if event.what in _COUNTS_SESSIONS else 1
    slot = 0 if event.turn else int(event.time // seconds)
    return event.what, event.id, event.session, event.user, event.turn, slot


def adds_up(event: Event) -> bool:
    """Whether it counts again when it is noted again."""
    return not event.turn and event.what not in _COUNTS_SESSIONS
