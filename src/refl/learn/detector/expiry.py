"""The last day on which a statement holds, where it names one."""

import calendar
import re
from datetime import date, timedelta

from refl.claims.words import NUMBERS
from refl.formats.times import SHORT_MONTHS, month_number

_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()  # noqa: SIM905
_UNTIL = r"\b(?:until|till|til|through|thru) (?:next |the end of |end of |the |mid-?)*"
_DAY = r"(\d\d?)(?:st|nd|rd|th)?"
_MONTH = rf"({'|'.join(SHORT_MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b\.?"
_DATE = re.compile(rf"{_UNTIL}(?:{_DAY} (?:of )?)?{_MONTH}(?: (?:the )?{_DAY}\b)?(?:,? (\d{{4}}))?")
_SPAN = re.compile(
    r"\bfor (?:the next|another|the coming) (?:(\w+) (?:of )?)?(day|week|month|year)s?"
)
_REST = re.compile(
    rf"(?:{_UNTIL}|\b(?:rest of (?:the|this)|all this|this) )(week|month|quarter|year)\b"
)
_DAYS_IN = {"day": 1, "week": 7, "month": 31, "year": 366}


def last_day(text: str, said_on: date) -> date | None:
    try:
        return _last_day(text.lower(), said_on)
    except (ValueError, OverflowError):  # the 31st of February
        return None


def _last_day(text: str, today: date) -> date | None:
    if match := re.search(_UNTIL + r"(\d{4}-\d\d-\d\d)", text):
        return date.fromisoformat(match[1])
    if match := _DATE.search(text):
        month, year = month_number(match[2]), int(match[4] or today.year)
        day = int(match[1] or match[3] or 0)
        year += not match[4] and (month, day or 31) < (today.month, today.day)
        return date(year, month, day) if day else _end_of(year, month)
    if match := re.search(rf"{_UNTIL}({'|'.join(_WEEKDAYS)})\b", text):
        return today + timedelta((_WEEKDAYS.index(match[1]) - today.weekday() - 1) % 7 + 1)
    if match := _SPAN.search(text):
        number = NUMBERS.get(match[1], match[1] or "1")
        return today + timedelta(int(number if number.isdigit() else 3) * _DAYS_IN[match[2]])
    # "We moved it this week" dates an event; it does not end one.
    if (match := _REST.search(text)) and not re.search(
        r"\b(?:moved|switched|changed|as of|since|from)\b.* this", text
    ):
        if match[1] == "week":
            return today + timedelta(6 - today.weekday() + 7 * ("next" in match[0]))
        month = {"month": today.month, "quarter": (today.month + 2) // 3 * 3, "year": 12}[match[1]]
        return _end_of(today.year, month)
    return None


def _end_of(year: int, month: int) -> date:
    return date(year, month, calendar.monthrange(year, month)[1])
