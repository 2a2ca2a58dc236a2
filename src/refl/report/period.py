"""The stretch of time that a report is about."""

from datetime import datetime, time, timedelta
from typing import NamedTuple

from refl.errors import BadInput
from refl.formats.times import moment


class Period(NamedTuple):
    since: datetime | None = None
    until: datetime | None = None  # its last moment

    @classmethod
    def checked(cls, since: object, until: object) -> "Period":
        """A day as `until` counts whole."""
        first, last = (None if each is None else moment(str(each), -1) for each in (since, until))
        if last and last.time() == time() and ":" not in str(until):
            last += timedelta(days=1, microseconds=-1)
        if first and first > (last or datetime.now().astimezone()):
            raise BadInput(
                f"The period starts on {first:%Y-%m-%d}, after its end", "Give an earlier --since."
            )
        return cls(first, last)

    @property
    def seconds(self) -> tuple[float, float]:
        """Its ends, which may be infinite."""
        since = self.since.timestamp() if self.since else float("-inf")
        return since, self.until.timestamp() if self.until else float("inf")
