"""Dates in timestamps and in questions."""

import re
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

from refl.formats.times import DAY, MONTH, MONTHS, YEAR, instant, month_number

_SPELLINGS = (
    rf"{YEAR}[-/](?P<month>\d\d?)[-/]{DAY}(?:t\S*)?",
    rf"{DAY} (?:of )?{MONTH}(?:,? ?{YEAR})?",
    rf"{MONTH} {DAY}(?:,? ?{YEAR})?",
    rf"{MONTH},? (?:of )?{YEAR}",
    rf"(?:in|during|of|last|early|late|mid)[ -]{MONTH}",  # alone, `may` is seldom a month
    rf"(?:in|during|of) {YEAR}",
)
_DAYS_BACK = {"this week": 7, "last week": 14, "this month": 31, "last month": 62}
_RELATIVE = rf"\b(?:today|yesterday|{'|'.join(_DAYS_BACK)}|(?P<ago>\d{{1,3}}) days ago)\b"
_MAY_HOLD_A_DATE = re.compile(r"\d|jan|feb|mar|apr|may|ju[nl]|aug|sep|oct|nov|dec|day|week|month")
_TELLS_TIME = (
    r"\b(?:yesterday|today|tonight|tomorrow|ago|recently|(?:19|20)\d\d|the other day"
    r"|(?:last|next|this|past) (?:\w+day|night|week|weekend|month|year|spring|summer|fall|winter)"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)day|(?:days|weeks|months|years)"
    rf"|{'|'.join(month for month in MONTHS if month != 'may')})\b"
)


class Period(NamedTuple):
    first: date
    last: date
    any_year: bool = False

    def days_after(self, day: date) -> int:
        """0 within the period, and negative before it."""
        if self.any_year:  # the nearest year's, to within a leap day
            day -= timedelta(round(round((day - self.first).days / 365.25) * 365.25))
        return (day - min(max(day, self.first), self.last)).days


def period_in(text: str) -> tuple[Period | None, str]:
    """The day, month or year that a text names, and the text without it."""
    if not _MAY_HOLD_A_DATE.search(text.lower()):
        return None, text
    for spelling in _SPELLINGS:
        if match := re.search(rf"(?i)\b{spelling}\b", text):
            with suppress(ValueError):  # the 31st of February
                return _period(match.groupdict()), text.replace(match[0], " ")
    if match := re.search(_RELATIVE, text.lower()):
        today, text = date.today(), match.string.replace(match[0], " ")
        if days := _DAYS_BACK.get(match[0]):
            return Period(today - timedelta(days), today), text
        day = today - timedelta(1 if match[0] == "yesterday" else int(match["ago"] or 0))
        return Period(day, day), text
    return None, text


def seconds_of(timestamp: str | None) -> float | None:
    time = instant(timestamp)
    return time.timestamp() if time else None


def asks_time(query: str) -> bool:
    pattern = r"(?i)^\W*when\b|\bhow long\b|\b(?:what|which) (?:date|day|month|year)\b"
    return bool(re.search(pattern, query))


def tells_time(text: str) -> bool:
    return bool(re.search(_TELLS_TIME, text.lower()))


def _period(parts: dict[str, str | None]) -> Period:
    year, month, day = parts.get("year"), parts.get("month"), parts.get("day")
    number = int(year or 2000)  # a leap year
    if month is None:
        return Period(date(number, 1, 1), date(number, 12, 31))
    first = date(number, month_number(month), int(day or 1))
    last = first if day else (first + timedelta(31)).replace(day=1) - timedelta(1)
    return Period(first, last, any_year=year is None)
