"""What every source of advisories is asked, and what it answers."""

from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from typing import Any, NamedTuple

from refl.scan.advisories.record import Advisory, Package
from refl.text import count

GET_DATA = "Run `refl scan --update-advisories`, or give --advisories DIR or --online."
WAIT = 30  # seconds without an answer from a server


class Query(NamedTuple):
    package: Package
    version: str | None  # None: any version


@dataclass(frozen=True)
class Data:
    source: str
    as_of: date | None  # the day of the download, or else of the newest record

    @property
    def age_days(self) -> int | None:
        return max((datetime.now(UTC).date() - self.as_of).days, 0) if self.as_of else None

    def __str__(self) -> str:
        if self.age_days is None:
            return f"{self.source}, of unknown age"
        return f"{self.source}, as of {self.as_of} ({count(self.age_days, 'day')} old)"

    def to_json(self) -> dict[str, Any]:
        as_of = self.as_of.isoformat() if self.as_of else None
        return {"source": self.source, "as_of": as_of, "age_days": self.age_days}


@dataclass
class Lookup:
    data: Data | None = None
    advisories: dict[Package, list[Advisory]] = field(default_factory=dict)
    # Only for these does finding nothing mean that nothing is known.
    complete: set[Package] = field(default_factory=set)
    problems: list[str] = field(default_factory=list)

    def add(self, advisories: list[Advisory]) -> None:
        for each in advisories:
            self.advisories.setdefault(each.package, []).append(each)
