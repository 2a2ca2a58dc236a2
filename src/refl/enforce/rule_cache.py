"""A store's approved rules in one small file, which holds while the receipts are as they were.

The hook reads it before every tool call, and cannot wait for SQLite or YAML.
"""

import json
import zlib
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from refl.enforce.rule import Example, Rule
from refl.store import files
from refl.store.layout import RECEIPTS, Layout
from refl.store.stamps import UNSETTLED, stamps_in
from refl.version import __version__

# They quote lessons, and a purge deletes every `index-*`. Another release may read rules otherwise.
_RULES = f"index-rules-2-{__version__}.json"
_SHARED = "index-rules-shared-1-{}.json"


class Row(NamedTuple):
    """One rule, with what tells at a glance whether it can concern a call."""

    path: str  # of its memory
    body: str  # the lesson and the rule as JSON; without a `kind`, why it cannot load
    id: str = ""
    project: str | None = None
    expires: str | None = None
    kind: str = ""
    clues: Sequence[str] = ()
    first_clues: Sequence[str] = ()  # of the commands that an order wants first
    landmarks: Sequence[str] = ()  # one is in the path of every file that it covers
    words: str = ""  # in lower case; a prompt that asks for the thing has one of them

    def lesson(self) -> tuple[str, Rule]:
        text, (*fields, stops, allows) = json.loads(self.body)
        examples = (each and Example(*_with_tuples(each)) for each in (stops, allows))
        return text, Rule(*_with_tuples(fields), *examples)


class Cache(NamedTuple):
    rows: list[Row]
    position: str = ""  # the ledger's
    unread: Sequence[str] = ()  # damaged files, which can be mended without a new stamp
    stamps: str = UNSETTLED


def current(layout: Layout) -> Cache:
    if not (stamps := _stamps(layout)):
        return Cache([])
    old = _cache_in(_whole(file := layout.caches / _RULES))
    if old.stamps == stamps and UNSETTLED not in stamps and not old.unread:
        return old
    from refl.enforce.gathering import caught_up

    new = caught_up(layout, old)._replace(stamps=stamps)
    if new != old:
        _save(file, new)
    return new


def shared(layouts: Sequence[Layout], caches: Sequence[Cache], folder: Path) -> list[str]:
    """The paths of the person's own rules whose lesson the team has."""
    team, own = layouts
    if not caches[0].position:
        return []
    file = own.caches / _SHARED.format(zlib.crc32(bytes(team.root)))
    key = [*(each.position for each in caches), own.opened_from or str(folder)]
    if (data := _whole(file)) and (kept := json.loads(data))[0] == key:
        return list(kept[1])
    from refl.enforce.gathering import team_has

    paths = team_has(layouts, {row.path for row in caches[1].rows}, folder)
    _save(file, [key, paths])
    return paths


def _stamps(layout: Layout) -> str:
    """Every approval, rollback, pull and purge adds or removes a file in one of these folders."""
    try:
        return " ".join(f"{name}:{stamp}" for name, stamp in stamps_in(f"{layout.root}/{RECEIPTS}"))
    except FileNotFoundError:
        return ""
    except OSError:
        return UNSETTLED


def _whole(file: Path) -> bytes:
    """Empty unless it is. A checksum tells, since damage could leave JSON with a rule less."""
    with suppress(OSError, ValueError):
        checksum, _, data = file.read_bytes().partition(b"\n")
        if int(checksum) == zlib.crc32(data):
            return data
    return b""


@lru_cache(maxsize=2)  # one run of the hook asks twice for each store
def _cache_in(data: bytes) -> Cache:
    rows, *rest = json.loads(data or "[[]]")
    return Cache(list(map(Row._make, rows)), *rest)


def _save(file: Path, value: object) -> None:
    data = json.dumps(value, separators=(",", ":")).encode()
    with suppress(OSError):  # then every run gathers the rules for itself
        files.write(file, b"%d\n%b" % (zlib.crc32(data), data))


def _with_tuples(fields: list[Any]) -> list[Any]:
    return [tuple(each) if isinstance(each, list) else each for each in fields]
