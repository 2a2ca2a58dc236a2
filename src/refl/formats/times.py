"""Times as transcripts record them, and as people type them in options."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta

from refl.errors import BadInput

MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_SHORT_MONTHS = tuple(name[:3] for name in MONTHS)
MONTH = rf"(?P<month>{'|'.join(MONTHS)}|(?:jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\.?)"
DAY, YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<year>(?:19|20)\d\d)"

_SPELLINGS = (
    rf"{YEAR}[-/.](?P<month>\d\d?)[-/.]{DAY}",
    rf"{DAY}(?: of |\.? |[-/]){MONTH}(?:,? ?|[-/]){YEAR}",
    rf"{MONTH} {DAY},? ?(?:\d\d:\d\d:\d\d (?:[a-z]+ )?)?{YEAR}",  # `date` puts the time in between
    rf"(?P<month>\d\d?)[-/.]{DAY}[-/.]{YEAR}",
    rf"{DAY}[-/.](?P<month>\d\d?)[-/.]{YEAR}",
)
_RUN_TOGETHER = r"((?:19|20)\d{6})(\d{4}|\d{6})"  # 20260301090000
_AS_HOSTS_WRITE_IT = re.compile(r"20[\d-]{8}T[\d:.]{8,15}Z")  # nearly all, so it is tried first
_HOURS = {"h": 1, "d": 24, "w": 24 * 7}


def moment(text: str, direction: int) -> datetime:
    """An option's day or ISO time, or a span such as `7d`: ahead for direction +1, back for -1."""
    plain = _plain(text)
    with suppress(ValueError, OverflowError, OSError):
        if span := re.fullmatch(r"(\d+) ?([hdw])(?:ours?|ays?|eeks?)?", plain):
            hours = direction * int(span[1]) * _HOURS[span[2]]
            return datetime.now().astimezone() + timedelta(hours=hours)
        days = sorted({day for day, spelled in _days_in(plain) if spelled == plain})
        if len(days) > 1:
            raise BadInput(f"{text!r} can mean two days", f"Write {days[0]} or {days[1]}.")
        return (datetime.combine(days[0], time()) if days else _iso(plain)).astimezone()
    raise BadInput(
        f"{text!r} is not a time", "Write a day like 2027-03-01, or a span: 12h, 7d, 2w."
    )


def instant(timestamp: object) -> datetime | None:
    """ISO 8601, a count since 1970, or noon of a day that is spelled in another way.

    It is in the timestamp's own zone, or else in UTC. None if it can mean two days, or none.
    """
    if isinstance(timestamp, str) and _AS_HOSTS_WRITE_IT.fullmatch(timestamp):
        with suppress(ValueError):
            return datetime.fromisoformat(timestamp)
    if (seconds := epoch_seconds(timestamp)) is not None:
        found = datetime.fromtimestamp(seconds, UTC)
    elif not isinstance(timestamp, str):
        return None
    else:
        plain = _plain(timestamp[:100])
        try:
            found = _iso(plain)
        except ValueError:
            if len(days := {day for day, _ in _days_in(plain)}) != 1:
                return None
            found = datetime.combine(days.pop(), time(12))
    # Years outside these are placeholders.
    return found.replace(tzinfo=found.tzinfo or UTC) if 1970 < found.year < 3000 else None


def epoch_seconds(value: object) -> float | None:
    """A number of seconds, milliseconds or smaller units since 1970, in seconds."""
    if isinstance(value, str) and value.strip().replace(".", "", 1).isdecimal():
        value = float(value)
    # A smaller number is a date such as 20260301, a spreadsheet's day or a counter.
    if not isinstance(value, int | float) or not 1e8 <= value < 1e20:
        return None
    if re.fullmatch(_RUN_TOGETHER, str(int(value))):
        return None
    seconds = float(value)
    while seconds >= 1e11:  # the year 5138, or 1973 in milliseconds
        seconds /= 1000
    return seconds


def month_number(month: str) -> int:
    """Of a month's name or digits. Raises ValueError for anything else."""
    return int(month) if month.isdigit() else _SHORT_MONTHS.index(month[:3].lower()) + 1


def _plain(text: str) -> str:
    return " ".join(text.lower().split())


def _iso(plain: str) -> datetime:
    if digits := re.fullmatch(_RUN_TOGETHER, plain):
        plain = f"{digits[1]}T{digits[2]}"
    return datetime.fromisoformat(plain.upper())


def _days_in(plain: str) -> Iterator[tuple[date, str]]:
    """Each day that a text can be read as, with the words for it. 03/04/2026 gives two."""
    for spelling in _SPELLINGS:
        if match := re.search(rf"\b{spelling}(?!\d)", plain):
            with suppress(ValueError):  # the 31st of February
                day = date(int(match["year"]), month_number(match["month"]), int(match["day"]))
                yield day, match[0]
