"""Counting requests. Each process counts alone, and only its event loop calls this."""

import math
from collections import OrderedDict
from collections.abc import Callable
from time import monotonic

_MOST_COUNTED = 100_000


class Rates:
    """A bucket for each caller, which holds a minute's requests and refills evenly."""

    def __init__(self, clock: Callable[[], float] = monotonic) -> None:
        self._clock = clock
        self._buckets: OrderedDict[str, tuple[float, float]] = OrderedDict()

    def wait_for(self, who: str, per_minute: int) -> int:
        """0 if this request may go on, and is counted; else the seconds until one may."""
        if not per_minute:
            return 0
        now, per_second = self._clock(), per_minute / 60
        left, then = self._buckets.pop(who, (per_minute, now))
        left = min(per_minute, left + (now - then) * per_second)
        self._buckets[who] = (left - 1 if left >= 1 else left, now)
        if len(self._buckets) > _MOST_COUNTED:
            self._buckets.popitem(last=False)
        return 0 if left >= 1 else math.ceil((1 - left) / per_second)
