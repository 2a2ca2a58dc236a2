"""Local logs that take a line with no lock, and are folded into a database later."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any


def append(log: Path, *records: object) -> int:
    """Returns the log's size."""
    with open(log, "ab", buffering=0) as file:
        file.write("".join(f"\n{json.dumps(each)}" for each in records).encode())
        return file.tell()


def fold(log: Path, add: Callable[[Iterator[Any]], object]) -> None:
    """Give `add` the records, and empty the log. Call it inside the database's transaction."""
    taken = log.with_suffix(".taken")
    with suppress(FileNotFoundError):
        if taken.exists():  # a crash left it
            add(records_in(taken.read_bytes()))
        log.replace(taken)
        add(records_in(taken.read_bytes()))
    taken.unlink(missing_ok=True)


def records_in(log: bytes) -> Iterator[Any]:
    for line in log.splitlines():
        with suppress(ValueError):  # a line that a full disk cut short
            yield json.loads(line)
