"""Work that a request should not wait for."""

import threading
from collections import deque
from collections.abc import Callable

_SECONDS = 0.25


class Later:
    """Jobs run in order, and many at a time, since each change of thread costs the next request."""

    def __init__(self) -> None:
        self._jobs = deque[Callable[[], object]]()
        self._is_planned = False
        self._running = threading.Lock()

    def add(self, job: Callable[[], object]) -> None:
        self._jobs.append(job)
        if not self._is_planned:
            self._is_planned = True
            threading.Timer(_SECONDS, self.run).start()

    def run(self) -> None:
        with self._running:
            self._is_planned = False
            for _ in range(len(self._jobs)):
                self._jobs.popleft()()
