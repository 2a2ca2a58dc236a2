"""What failed where nobody was watching: in a hook, the worker or a sync. `status` shows it."""

import json
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from refl.store import files
from refl.store.layout import Layout
from refl.text import one_line

_SHOWN_FOR = 7 * 86_400


class Failure(NamedTuple):
    source: str
    message: str  # of the newest one
    time: float
    times: int

    def __str__(self) -> str:
        when = time.strftime("%Y-%m-%d %H:%M", time.localtime(self.time))
        often = f" {self.times} times, last" if self.times > 1 else ""
        return f"{self.source} failed{often} at {when}: {self.message}"


def note(layout: Layout, source: str, message: str) -> None:
    """`message` must be free of secrets."""
    times = sum(each.times for each in recent(layout) if each.source == source) + 1
    failure = Failure(source, one_line(message, 400), time.time(), times)
    files.write(_file(layout, source), json.dumps(failure._asdict()).encode())


def recent(layout: Layout) -> list[Failure]:
    found = []
    for file in sorted(layout.state.glob("failures/*.json")):
        with suppress(OSError, ValueError, TypeError):
            failure = Failure(**json.loads(file.read_bytes()))
            if failure.time > time.time() - _SHOWN_FOR:
                found.append(failure)
    return found


def clear(layout: Layout, source: str | None = None) -> None:
    for file in [_file(layout, source)] if source else layout.state.glob("failures/*.json"):
        with suppress(FileNotFoundError, NotADirectoryError):
            file.unlink()


def _file(layout: Layout, source: str) -> Path:
    return layout.state / "failures" / f"{re.sub('[^a-z0-9]+', '-', source.lower())[-120:]}.json"
