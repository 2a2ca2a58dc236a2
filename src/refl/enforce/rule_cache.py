"""A store's approved rules in one small file, which holds while the receipts are as they were.

The hook reads it before every tool call, and cannot wait for SQLite or YAML.
"""

import json
import zlib
from collections.abc import Mapping, Sequence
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
    waits_to_be_asked: bool = False  # then a bare "yes" may ask for it too

    def lesson(self) -> tuple[str, Rule]:
        text, (*fields, stops, allows) = json.loads(self.body)
        examples = (each and Example(*_with_tuples(each)) for each in (stops, allows))
        return text, Rule(*_with_tuples(fields), *examples)


class Cache(NamedTuple):
    """The rows stay unparsed beside a summary of them, since most calls concern no rule."""

    position: str = ""  # the ledger's
    unread: Sequence[str] = ()  # damaged files, which can be mended without a new stamp
    signs: Mapping[str, list[str]] = {}  # all clues and landmarks, by where they are looked for
    stamps: str = UNSETTLED
    row_data: bytes = b"[]"

    @classmethod
    def of(cls, rows: list[Row], position: str, unread: list[str]) -> "Cache":
        signs: dict[str, list[Sequence[str]]] = {
            "commands": [(*row.clues, *row.first_clues) for row in rows if not row.landmarks],
            "writing commands": [row.clues for row in rows if row.landmarks],
            "paths": [row.landmarks for row in rows],
        }
        each_once = {place: sorted(set().union(*found)) for place, found in signs.items()}
        return cls(position, unread, each_once, row_data=_dumped(rows))

    @property
    def rows(self) -> list[Row]:
        return _rows_in(self.row_data)


def current(layout: Layout) -> Cache:
    if not (stamps := _stamps(layout)):
        return Cache()
    summary, row_data = load(file := layout.caches / _RULES)
    old = Cache._make([*summary, row_data]) if summary else Cache()
    if old.stamps == stamps and UNSETTLED not in stamps and not old.unread:
        return old
    from refl.enforce.gathering import caught_up

    new = caught_up(layout, old)._replace(stamps=stamps)
    if new != old:
        save(file, new[:-1], new.row_data)
    return new


def shared(layouts: Sequence[Layout], caches: Sequence[Cache], folder: Path) -> list[str]:
    """The paths of the person's own rules whose lesson the team has."""
    team, own = layouts
    if not caches[0].position:
        return []
    file = own.caches / _SHARED.format(zlib.crc32(bytes(team.root)))
    key = [*(each.position for each in caches), own.opened_from or str(folder)]
    if (kept := load(file)[0]) and kept[0] == key:
        return list(kept[1])
    from refl.enforce.gathering import team_has

    paths = team_has(layouts, {row.path for row in caches[1].rows}, folder)
    save(file, [key, paths])
    return paths


def _stamps(layout: Layout) -> str:
    """Every approval, rollback, pull and purge adds or removes a file in one of these folders."""
    try:
        return " ".join(f"{name}:{stamp}" for name, stamp in stamps_in(f"{layout.root}/{RECEIPTS}"))
    except FileNotFoundError:
        return ""
    except OSError:
        return UNSETTLED


def load(file: Path) -> tuple[Any, bytes]:
    """What `save` was given. A checksum, since damage could leave JSON with a rule less."""
    with suppress(OSError, ValueError), open(file, "rb") as lines:
        checksum, head, rest = lines.readline(), lines.readline(), lines.read()
        if int(checksum) == zlib.crc32(rest, zlib.crc32(head)):
            return json.loads(head), rest
    return None, b""


def save(file: Path, head: object, rest: bytes = b"") -> None:
    data = b"%b\n%b" % (_dumped(head), rest)
    with suppress(OSError):  # then every run gathers the rules for itself
        files.write(file, b"%d\n%b" % (zlib.crc32(data), data))


def _dumped(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


@lru_cache(maxsize=2)
def _rows_in(data: bytes) -> list[Row]:
    return list(map(Row._make, json.loads(data)))


def _with_tuples(fields: list[Any]) -> list[Any]:
    return [tuple(each) if isinstance(each, list) else each for each in fields]
