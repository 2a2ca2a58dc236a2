"""Counting what a service serves, without a request waiting for it.

A recall makes about twenty rows of counts, which cost a third as much as the search, and would
hold Python's lock in bursts. So a busy service hands them to a process that runs this module.
"""

import json
import subprocess
import sys
import threading
import time
import weakref
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from refl.recall import tally, usage
from refl.recall.postgres import waiting_counts
from refl.store.layout import Layout

_SECONDS = 0.25
_BUSY = 50  # notes in that time

# When; uses' keys, or the ids that were served; and for those the session and the user.
Note = tuple[float, list[str], str | None, str | None]


class Counting:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._notes = deque[Note]()
        self._is_planned = False
        self._writing = threading.Lock()
        self._helper: subprocess.Popen[bytes] | None = None
        _all.add(self)

    def used(self, keys: Iterable[str]) -> None:
        self._add((time.time(), list(keys), None, None))

    def served(self, ids: list[str], session: str, user: str | None) -> None:
        self._add((time.time(), ids, session, user))

    def finish(self) -> None:
        """Wait until all that was noted so far is counted."""
        self._write()
        with self._writing:
            self._stop_helper()

    def _add(self, note: Note) -> None:
        if note[1]:
            self._notes.append(note)
            if not self._is_planned:
                self._is_planned = True
                threading.Timer(_SECONDS, self._write).start()

    def _write(self) -> None:
        with self._writing:
            self._is_planned = False
            notes = [self._notes.popleft() for _ in range(len(self._notes))]
            if len(notes) < _BUSY or not self._hand_over(notes):
                _count(self._layout, notes)

    def _hand_over(self, notes: list[Note]) -> bool:
        lines: list[object] = [notes]
        try:
            if not self._helper:
                # It ends with its input, however this process does. A Ctrl-C is not for it.
                command = [sys.executable, "-P", "-m", __name__]
                self._helper = subprocess.Popen(
                    command, stdin=subprocess.PIPE, start_new_session=True
                )
                lines.insert(0, self._layout._asdict())  # arguments would show a password
            assert self._helper.stdin
            self._helper.stdin.writelines(f"{json.dumps(e, default=str)}\n".encode() for e in lines)
            self._helper.stdin.flush()
        except OSError:
            self._stop_helper()
            return False
        return True

    def _stop_helper(self) -> None:
        if self._helper:
            with suppress(OSError):  # it was killed
                self._helper.communicate()
            self._helper = None


_all = weakref.WeakSet[Counting]()


def finish_all() -> None:
    """Before a purge, so that no count of an erased user is written after it."""
    for each in list(_all):
        each.finish()


def _count(layout: Layout, notes: Iterable[Note]) -> None:
    for when, names, session, user in notes:
        if session is None:
            usage.note(layout, names, when)
        else:
            tally.note(layout, "served", names, session, when, user=user)


def _help() -> None:
    lines = (json.loads(line) for line in sys.stdin.buffer if line.endswith(b"\n"))
    places: dict[str, Any] = next(lines)
    places |= {key: places[key] and Path(places[key]) for key in ("root", "moved_state")}
    layout = Layout(**places)
    with waiting_counts.buffered():
        for notes in lines:
            _count(layout, notes)


if __name__ == "__main__":
    _help()
