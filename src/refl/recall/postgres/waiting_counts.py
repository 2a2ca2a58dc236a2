"""Counts on their way to the database.

A command writes each at once. A server runs inside `buffered`, so that no recall waits for the
database: a kill then loses its last second's counts, or those since the database went down.
"""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from refl.errors import ReflError, Unavailable
from refl.notices import notify
from refl.recall.tally import Event
from refl.recall.usage import Use
from refl.store.layout import Layout

_SECONDS = 1.0
_MOST_WAITING = 200_000  # about 50 MB


@dataclass
class _Waiting:
    uses: dict[str, Use] = field(default_factory=dict)
    events: list[Event] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.uses) + len(self.events)

    def add(self, uses: Iterable[tuple[str, Use]], events: Iterable[Event]) -> None:
        for key, use in uses:
            was = self.uses.get(key)
            self.uses[key] = Use(was.times + use.times, max(was.last, use.last)) if was else use
        self.events += events


_waiting: dict[Layout, _Waiting] = {}
_servers: list[object] = []  # that are inside `buffered`
_changing, _writing = threading.Lock(), threading.Lock()


def add(layout: Layout, uses: Iterable[tuple[str, Use]] = (), events: Iterable[Event] = ()) -> None:
    with _changing:
        if _servers:
            _waiting.setdefault(layout, _Waiting()).add(uses, events)
            return
    (own := _Waiting()).add(uses, events)
    _write(layout, own)


def _tell(lost: int, error: ReflError) -> None:
    notify(f"{lost:,} counts of use were lost: {error}")


def flush(on_loss: Callable[[int, ReflError], None] = _tell) -> None:
    """What the database cannot take now goes on waiting, up to a limit."""
    with _writing:
        with _changing:
            taken = _waiting.copy()
            _waiting.clear()
        for layout, own in taken.items():
            try:
                _write(layout, own)
            except ReflError as error:
                if isinstance(error, Unavailable) and _servers and len(own) < _MOST_WAITING:
                    with _changing:
                        _waiting.setdefault(layout, _Waiting()).add(own.uses.items(), own.events)
                else:
                    on_loss(len(own), error)


@contextmanager
def buffered(on_loss: Callable[[int, ReflError], None] = _tell) -> Iterator[None]:
    stop = threading.Event()

    def keep_flushing() -> None:
        while not stop.wait(_SECONDS):
            flush(on_loss)

    thread = threading.Thread(target=keep_flushing, name="refl-counts", daemon=True)
    _servers.append(stop)
    thread.start()
    try:
        yield
    finally:
        with _changing:
            _servers.remove(stop)
        stop.set()
        thread.join()
        flush(on_loss)


def _write(layout: Layout, own: _Waiting) -> None:
    from refl.recall.postgres.counts import PostgresCounts

    PostgresCounts(layout).add(own.uses, own.events)
