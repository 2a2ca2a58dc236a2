"""Reading what `tally` noted. What counts once is there once."""

from collections.abc import Callable, Collection

from refl.recall import counts
from refl.recall.counts import EVENT_COLUMNS
from refl.recall.tally import Event
from refl.store.layout import Layout


def of(layout: Layout, folders: Collection[str] | None = None) -> list[Event]:
    """Of the users whose entries are in these folders. None stands for everyone."""
    found = counts.of(layout).select(f"SELECT {EVENT_COLUMNS} FROM noted", (), folders)
    return list(map(Event._make, found))


def erase(layout: Layout, is_meant: Callable[[Event], bool]) -> None:
    counts.of(layout).erase_events(list(filter(is_meant, of(layout))), None)
