"""Which lessons each file or program calls up, as sorted lines in one cached file."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from refl.enforce import rule_cache
from refl.store.layout import Layout
from refl.version import __version__

ANY_PATH = "/*"
# It quotes parts of lessons, and a purge deletes every `index-*`.
_FILE = f"index-triggers-1-{__version__}.txt"


class Trigger(NamedTuple):
    """A line of the table, with tabs between the fields."""

    key: str  # a program, or a slash and then a name or a suffix that a path must have
    detail: str  # the subcommand, if any, or the glob
    landmark: str  # the longest plain part of that glob
    id: str
    mark: str  # of the lesson's text
    path: str  # of its memory


def looked_up(layout: Layout, keys: Iterable[str]) -> Iterator[Trigger]:
    """By bisection, since parsing or scanning a large store's table takes milliseconds."""
    table = _current(layout)

    def line_after(place: int) -> int:
        return table.find(b"\n", place) + 1

    def text_after(place: int) -> bytes:
        start = line_after(place)
        return table[start : table.find(b"\n", start)] or b"\xff"  # the end sorts last

    for key in keys:
        prefix = f"{key}\t".encode()
        place = bisect_left(range(len(table) - 1), prefix, key=text_after)
        while (line := text_after(place)).startswith(prefix):
            yield Trigger(*line.decode().split("\t"))
            place = line_after(place)


def _current(layout: Layout) -> bytes:
    """It holds for as long as the rules' cache, which has checked the receipts, stays in place."""
    rules, file = rule_cache.current(layout), layout.caches / _FILE
    if not rules.position:
        return b"\n"
    position, data = rule_cache.load(file)
    if position == rules.position:
        return data
    from refl.adapters.hook.trigger_rows import caught_up

    table = caught_up(layout, rules, position or "", data.decode()).encode()
    rule_cache.save(file, rules.position, table)
    return table
