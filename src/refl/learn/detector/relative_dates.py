"""Words such as "next Friday", written out: an entry is read long after it was said."""

import re
from datetime import date, timedelta

from refl.claims.terms import claim_of
from refl.claims.words import NUMBERS
from refl.formats.times import MONTHS

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
WEEKDAY = f"(?:{'|'.join(WEEKDAYS)})"

_RELATIVE = re.compile(
    r"(?i)(?P<lead>\b(?:on|in|by|for|to|of|from|since|until|till|through|before|after|starting) )?"
    r"(?<![\w./-])(?<!\bthe )(?<!\bthis )(?<!\bevery )(?<!\beach )"
    r"(?:(?P<day>tomorrow|yesterday|the day (?:after tomorrow|before yesterday))"
    rf"|(?P<which>next|last|this(?: coming)?(?= {WEEKDAY})) (?P<unit>{WEEKDAY}|week|month|year)"
    r"|in (?P<number>\w+) (?P<span>day|week)s?(?: time| from now)?)(?![\w'\u2019/(-]|\.\w)"
)
_DAYS_AHEAD = {
    "tomorrow": 1,
    "the day after tomorrow": 2,
    "yesterday": -1,
    "the day before yesterday": -2,
}
# In "always report on last week", the week is another one each time.
_HABIT = re.compile(r"(?i)\b(?:always|never|when(?:ever)?|if|every|each|daily|weekly|monthly)\b")
_BOUNDS = ("from ", "since ", "until ", "till ", "starting ")
# Without this, "tokens expire in 30 days" would be one token's date.
_ONE_EVENT = re.compile(
    r"(?i)\b(?:will|going to|starts|begins|(?:i'?m|we'?re|is|are) \w+ing)\b|'ll"
)
_QUOTED = r"(`[^`]*`|\"[^\"]*\"|“[^”]*”)"


def with_dates(text: str, said_on: date) -> str:
    def written(match: re.Match[str]) -> str:
        lead = match["lead"] or ""
        if _HABIT.search(text) and lead.lower() not in _BOUNDS:
            return match[0]
        if match["span"] and not _ONE_EVENT.search(text):
            return match[0]
        is_past = match["which"] == "last" or "yesterday" in match[0].lower()
        if is_past and claim_of(text).announces_change:
            return match[0]  # a date would be taken for a part of the new value
        try:
            preposition, name = _named(match, said_on)
        except (ValueError, OverflowError):  # "in some days", or beyond the calendar
            return match[0]
        if match[0][0].isupper():
            preposition = preposition.title()
        return f"{lead}{name}" if lead else f"{preposition} {name}"

    parts = re.split(_QUOTED, text)
    parts[::2] = (_RELATIVE.sub(written, part) for part in parts[::2])
    return "".join(parts)


def coming(weekday: str, today: date) -> date:
    """The first such day after today."""
    return today + timedelta((WEEKDAYS.index(weekday) - today.weekday() - 1) % 7 + 1)


def _named(match: re.Match[str], today: date) -> tuple[str, str]:
    """The preposition that the date takes, and the date."""
    day, which, unit, number, span = (
        (match[name] or "").lower() for name in ("day", "which", "unit", "number", "span")
    )
    step = -1 if which == "last" else 1
    if day:
        return "on", str(today + timedelta(_DAYS_AHEAD[day]))
    if span:
        many = 1 if number in ("a", "one") else int(NUMBERS.get(number, number))
        return "on", str(today + timedelta(many * (7 if span == "week" else 1)))
    if unit == "week":
        return "in", f"the week of {today + timedelta(7 * step - today.weekday())}"
    if unit == "month":
        year, month = divmod(12 * today.year + today.month - 1 + step, 12)
        return "in", f"{MONTHS[month].title()} {year}"
    if unit == "year":
        return "in", str(today.year + step)
    days_back = {"last": 8, "next": 0}.get(which, 1)  # "this Friday" can be today
    return "on", f"{unit.title()} {coming(unit, today - timedelta(days_back))}"
