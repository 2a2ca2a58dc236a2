"""A blunt rule for a long text that is mostly names of secrets.

Weighing each name would take minutes, so what follows a name goes if it could be a secret at all.
"""

from collections.abc import Iterator

from refl.secrets.clues import pattern
from refl.secrets.found import Secret

_ALWAYS_WEIGHED = 1000  # names
_CHARACTERS_PER_NAME = 150
_REACH = 100  # characters
_VALUE = (
    r"(?i:pass(?:word|wd|phrase)?|pwd?|secret|token|[a-z][_-]?key)[\\\"']{0,4} ?[:=] ?\\?"
    r"(?:[\"']([^\n\"']{4,2000}+)|(?!\[REDACTED)([^\s\"']{4,}+))"
    r"|(?<![^\s\"'=:,])(?=[^\s\"'=:,\d]{0,40}+\d)(?=\d{0,40}+[^\s\d\"'=:,])([^\s\"'=:,]{8,}+)"
)


def is_crowded(text: str, names: list[int]) -> bool:
    allowed = _ALWAYS_WEIGHED + len(text) // _CHARACTERS_PER_NAME
    return len(names) > allowed and len(names) - text.count("[REDACTED:secret") > allowed


def find(text: str, names: list[int]) -> Iterator[Secret]:
    passed = 0
    for match in pattern(_VALUE).finditer(text):
        start, end = match.span(match.lastindex or 0)
        while passed < len(names) and names[passed] < start:
            passed += 1
        if passed and start - names[passed - 1] < _REACH:
            yield Secret(start, end)
