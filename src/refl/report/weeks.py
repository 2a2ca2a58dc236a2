"""A person's corrections, week by week."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any

from refl.recall.tally import BY_THE_HOOK, Event
from refl.report.period import Period


@dataclass(frozen=True)
class Week:
    start: date  # a Monday, in local time
    sessions: int  # that `learn` read, and in which a person spoke that week
    corrections: int  # turns
    repeats: int  # those of them that said an approved lesson again

    def to_json(self) -> dict[str, Any]:
        return vars(self)


def weeks_of(events: Iterable[Event], period: Period) -> list[Week]:
    """From the first in which a session was read, to the period's end."""
    by_week: dict[date, list[Event]] = defaultdict(list)
    for each in events:
        if each.what not in BY_THE_HOOK:
            by_week[_monday(date.fromtimestamp(each.time))].append(each)
    if not by_week:
        return []
    today = date.today()
    first, last = min(by_week), max(*by_week, min((period.until or datetime.now()).date(), today))
    mondays = (first + timedelta(days) for days in range(0, (last - first).days + 1, 7))
    return [_week(monday, by_week[monday]) for monday in mondays]


def turns_in(events: Iterable[Event]) -> int:
    """A turn can be noted for two lessons, in two stores, and in the copy of a session."""
    return sum({each.turn or each: each.times for each in events}.values())


def _monday(day: date) -> date:
    return day - timedelta(day.weekday())


def _week(monday: date, events: list[Event]) -> Week:
    return Week(
        monday,
        len({(each.session, each.user) for each in events}),
        turns_in(each for each in events if each.what in ("correction", "corrected")),
        turns_in(each for each in events if each.what == "corrected"),
    )
