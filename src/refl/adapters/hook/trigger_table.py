"""Which lessons each file or program calls up, in one cached text that is searched, not parsed."""

import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from refl.enforce import rule_cache
from refl.store import files
from refl.store.layout import Layout
from refl.version import __version__

ANY_PATH = "/*"
# It quotes parts of lessons, and a purge deletes every `index-*`.
_FILE = f"index-triggers-2-{__version__}.txt"


class Trigger(NamedTuple):
    """A line of the table, with tabs between the fields."""

    key: str  # a program, or a slash and then a name or a suffix that a path must have
    detail: str  # the subcommand, if any, or the glob
    landmark: str  # the longest plain part of that glob
    id: str
    mark: str  # of the lesson's text
    path: str  # of its memory


def looked_up(layout: Layout, keys: Iterable[str]) -> Iterator[Trigger]:
    table = _current(layout)
    for key in keys:
        end = 0
        while (start := table.find(f"\n{key}\t", end)) >= 0:
            end = table.index("\n", start + 1)
            yield Trigger(*table[start + 1 : end].split("\t"))


def _current(layout: Layout) -> str:
    """It holds for as long as the rules' cache, which has checked the receipts, stays in place."""
    rules, file = rule_cache.current(layout), layout.caches / _FILE
    if not rules.position:
        return ""
    position, table = "", "\n"
    with suppress(OSError, ValueError):
        checksum, _, data = file.read_bytes().partition(b"\n")
        if int(checksum) == zlib.crc32(data):
            position, _, lines = data.decode().partition("\n")
            table = f"\n{lines}"
    if position != rules.position:
        from refl.adapters.hook.trigger_rows import caught_up

        table = caught_up(layout, rules, position, table)
        data = f"{rules.position}{table}".encode()
        with suppress(OSError):  # then every run makes the table for itself
            files.write(file, b"%d\n%b" % (zlib.crc32(data), data))
    return table
