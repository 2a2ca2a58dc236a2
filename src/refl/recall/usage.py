"""How often each entry, skill and turn was used. It is local state: reading dirties nothing.

A use is one line appended to a log, which costs a recall no lock and no commit. The log is
folded into a database when it has grown, or when the counts are asked for.
"""

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from refl.errors import ReflError
from refl.notices import notify
from refl.recall import logs
from refl.store.database import open_lasting, transaction
from refl.store.layout import Layout

_MIGRATIONS = ("CREATE TABLE uses (key TEXT PRIMARY KEY, times INTEGER, last REAL) WITHOUT ROWID",)
_ADD = """INSERT INTO uses VALUES (?, 1, ?)
          ON CONFLICT (key) DO UPDATE SET times = times + 1, last = max(last, excluded.last)"""
_FILE, _IF_DAMAGED = "usage.sqlite", "Delete it; only counts of use are in it."
_LONGEST_LOG = 500_000  # bytes


class Use(NamedTuple):
    times: int = 0
    last: float = 0


def key_of(kind: str, id: str) -> str:
    """`kind` is memory, skill or turn."""
    return f"{kind}:{id}"


def note(layout: Layout, keys: Iterable[str], when: float | None = None) -> None:
    if not (keys := list(keys)):
        return
    try:
        if logs.append(layout.state / "usage.log", [when or time.time(), keys]) > _LONGEST_LOG:
            counts(layout)
    except (OSError, ReflError) as error:
        notify(f"This use was not counted: {error}")


def counts(layout: Layout) -> dict[str, Use]:
    file, log = layout.state / _FILE, layout.state / "usage.log"
    if not file.exists() and not log.exists():
        return {}
    with open_lasting(file, _MIGRATIONS, _IF_DAMAGED) as db:
        if os.access(layout.state, os.W_OK):
            with transaction(db):
                logs.fold(log, lambda records: db.executemany(_ADD, _uses_in(records)))
        return {key: Use(times, last) for key, times, last in db.execute("SELECT * FROM uses")}


def erase(layout: Layout, keys: set[str]) -> None:
    if keys & counts(layout).keys():  # which also folds the log in
        with open_lasting(layout.state / _FILE, _MIGRATIONS, _IF_DAMAGED) as db:
            db.executemany("DELETE FROM uses WHERE key = ?", [(key,) for key in keys])
            db.execute("VACUUM")


def _uses_in(records: Iterator[Any]) -> Iterator[tuple[str, float]]:
    for record in records:
        with suppress(ValueError, TypeError):
            when, keys = record
            yield from [(str(key), float(when)) for key in keys]
