"""One spelling for what people write in several ways: numbers, and some negations."""

import re
import unicodedata
from collections.abc import Callable

from refl.claims.words import NUMBERS

_VALUES = {word: int(number) for word, number in NUMBERS.items()} | {"one": 1, "a": 1}
_WORD = "|".join(word for word in _VALUES if word != "a")
_TENS_AND_ONES = rf"\b(\w+ty)[- ]({_WORD})\b"
_HUNDREDS = rf"\b(a|\d{{1,9}}|{_WORD}) (hundred|thousand)(?: (?:and )?(\d{{1,9}}|{_WORD}))?\b"


def _value(word: str | None) -> int:
    return int(word) if word and word.isdecimal() else _VALUES.get((word or "").lower(), 0)


def _tens_and_ones(match: re.Match[str]) -> str:
    return str(_value(match[1]) + _value(match[2])) if _value(match[1]) else match[0]


def _hundreds(match: re.Match[str]) -> str:
    size = 100 if match[2].lower() == "hundred" else 1000
    return str(_value(match[1]) * size + _value(match[3]))


_REWRITES: dict[str, str | Callable[[re.Match[str]], str]] = {
    r"(?m)^avoid: ": "avoid ",
    r"(?m)^why: ": "because ",
    r"\bhalf an hour\b": "30 minutes",
    r"\b(?:don'?t|do not|never) forget to ": "",
    r"\bdon'?t mind\b": "accept",
    r"(?-i:(?<=[A-Z]{2})s)\b": "",
    r" first,? (?:and )?(?:then|followed by) ": " before ",
    r",? not (?:just|only) ": " and ",
    r"\bany more\b": "anymore",
    r"(?<=\d)-year-old": " years",
    r"\bno more than\b": "at most",
    r"\bno (?:fewer|less) than\b": "at least",
    _TENS_AND_ONES: _tens_and_ones,
    _HUNDREDS: _hundreds,
    r"\b(?:one|an?) (?=(?:second|minute|hour|line|sentence|page|approval)\b)": "1 ",
    r"\bone (?=day|week|month|year)": "1 ",
    r"(?<=\d) ([ap])\.?m\b": r"\1m",
    r"\b(?:noon|midday)\b": "12pm",
    r"(?<=\d)(?-i:k)\b": "000",
    r"(?<=\d)%": " percent",
    r"\b0(?=\d:\d)": "",
    r"\bPRs?\b": "pull request",
    r"\b(?:function|method)s?'? (?=argument|parameter)": "",
    r"\b(rather (?!than)[^,.]{1,80}?) than ": r"\1, not ",
    r"\b((?:prefer|favou?r)\w* (?!to )[^,.]{1,80}?) (?:over|to) ": r"\1, not ",
    r"^((?:i'd take )?\w+(?: \w+)?) over (?=[a-z]+s\b)": r"\1, not ",
    r"\b(?:this|last|over the) (?:morning|afternoon|week(?:end)?|month|year|sprint)\b": "recently",
    r"\b(\w+)-free\b": r"and no \1",
    r"\b(?:keep|leave) ([^,.]{1,80}?) (?:out(?: of)?|off)\b": r"no \1",
    r"\b(?:un(?=safe|avail|support|necess|test|supervis|reliab)|in(?=sensitive)|non-)": "not ",
}
_PATTERNS = [(re.compile(pattern, re.I), new) for pattern, new in _REWRITES.items()]
_OPENING_CAPITAL = re.compile(r"(?:^|(?<=[.!?:] )|(?<=\n))[A-Z](?=[a-z'-]*\b)")


def plainly(text: str) -> str:
    """Afterwards, a capital letter marks a name."""
    text = unicodedata.normalize("NFKC", text).replace("\u2019", "'")
    text = _OPENING_CAPITAL.sub(lambda match: match[0].lower(), unaccented(text))
    for pattern, new in _PATTERNS:
        text = pattern.sub(new, text)
    return text


def unaccented(text: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))
