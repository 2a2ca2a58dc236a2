"""The last day on which a statement holds. In doubt it has none, since an expired rule is lost."""

import calendar
import re
from datetime import date, timedelta

from refl.claims.words import NUMBERS
from refl.formats.times import MONTH, month_number
from refl.learn.detector.relative_dates import WEEKDAY, coming
from refl.learn.detector.vocabulary import VERB

_UNTIL = r"\b(?:until|till|til|through|thru) (?:next |this |the end of |end of |the |mid-?)*"
_DAY = r"(\d\d?)(?:st|nd|rd|th)?"
_MONTH = rf"{MONTH}(?<!\.)\b"  # a full stop may end the sentence
_DATE = re.compile(
    rf"{_UNTIL}(?:{WEEKDAY},? )?(?:{_DAY} (?:of )?)?{_MONTH}"
    rf"(?:\.? (?:the )?{_DAY}\b)?(?:,? (\d{{4}}))?"
)
# Jan, April, May and June are also people: "until Jan approves", "through May's team".
_AFTER_A_MONTH = re.compile(
    rf" *(?:$|[.,;:!)]|(?:{VERB}|so|and|but|because|i|we|you|the|our|my|always|never|don|no|please"
    r"|at|in|on|for|only|then|while)\b)"
)
_SPAN = re.compile(
    r"\bfor (?:the next|another(?! day)|the coming) (?:(\w+) (?:of )?)?(day|week|month|year)s?\b"
)
_PERIOD = r"(week|month|quarter|year)\b(?!['\u2019]s)"
_REST = re.compile(rf"(?:{_UNTIL}|\b(?:rest of (?:the|this)|(?:all|for|just|only) this) ){_PERIOD}")
_THIS = re.compile(rf"\bthis {_PERIOD}")
_CLAUSE_END = re.compile(r"[;:!?] |(?<!day)[.,] (?!\d)")  # not within a date
_DAYS_IN = {"day": 1, "week": 7, "month": 31, "year": 366}

# A clause like these names a time, and ends nothing.
_THROUGH_A_PERSON = (
    r"\b(?:go(?:es|ing)?|pass|rout|sen[dt]|run|approv|review|request|submit|order|book)\w*\b"
    r".{0,40} (?:through|thru) (?:jan|april|may|june|august)\b(?!\.?,? (?:the )?\d)"
)
_RANGE = rf"(?:{WEEKDAY}|\b{_MONTH}) (?:until|till|til|through|thru) (?!.*\d)"
_RECURS = (
    r"\b(?:(?:every|each) (?:\w*day|week|month|quarter|year|sprint)|weekly|monthly|yearly|annually"
    r"|usually|always (?:wait|hold)\w*)\b"
)
_WAS_SO = r"\b(?:was|were|(?:i|we|they) (?:used|had))\b"
_ENDS_NOTHING = re.compile(f"{_THROUGH_A_PERSON}|{_RANGE}|{_WAS_SO}")
# With these, a bare "this week" dates a beginning or an event.
_BEGINS_OR_HAPPENED = re.compile(
    r"\b(?:start\w*|begin\w*|began|as of|since|from|effective|new|earlier|later|had|did|got|broke"
    r"|(?:mov|switch|chang|migrat|adopt|launch)(?:e?s|ing)?e?|(?<!is )(?<!are )(?<!'m )\w+[^e]ed)\b"
)


def last_day(text: str, said_on: date) -> date | None:
    plain = text.lower()
    clauses = _CLAUSE_END.split(plain)
    ending = ", ".join(clause for clause in clauses if not _ENDS_NOTHING.search(clause))
    try:
        if named := _named_day(ending, said_on):
            return named
        return None if re.search(_RECURS, plain) else _relative_day(ending, said_on)
    except (ValueError, OverflowError):  # the 31st of February
        return None


def _named_day(text: str, today: date) -> date | None:
    if match := re.search(rf"{_UNTIL}(?:{WEEKDAY},? )?(\d{{4}}-\d\d-\d\d)", text):
        return date.fromisoformat(match[1])
    if not (match := _DATE.search(text)):
        return None
    day_before, month_name, day_after, named_year = match.groups()
    month, day = month_number(month_name), int(day_before or day_after or 0)
    if not day and not named_year and not _AFTER_A_MONTH.match(text, match.end()):
        return None
    has_passed = (month, day or 31) < (today.month, today.day)
    year = int(named_year or (today.year + 1 if has_passed else today.year))
    return date(year, month, day) if day else _end_of(year, month)


def _relative_day(text: str, today: date) -> date | None:
    if match := re.search(rf"{_UNTIL}({WEEKDAY}|tomorrow)\b", text):
        return today + timedelta(1) if match[1] == "tomorrow" else coming(match[1], today)
    if match := _SPAN.search(text):
        number = NUMBERS.get(match[1], match[1] or "1").replace("one", "1")
        return today + timedelta(int(number if number.isdigit() else 3) * _DAYS_IN[match[2]])
    match = _REST.search(text) or (None if _BEGINS_OR_HAPPENED.search(text) else _THIS.search(text))
    if not match:
        return None
    if match[1] == "week":
        return today + timedelta(6 - today.weekday(), weeks=1 if "next" in match[0] else 0)
    month = {"month": today.month, "quarter": (today.month + 2) // 3 * 3, "year": 12}[match[1]]
    return _end_of(today.year, month)


def _end_of(year: int, month: int) -> date:
    return date(year, month, calendar.monthrange(year, month)[1])
