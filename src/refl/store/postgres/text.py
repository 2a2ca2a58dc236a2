"""Any string in a column of text. PostgreSQL refuses NUL, and UTF-8 has no lone surrogates."""

import re

_MARK = "\uffff"  # a noncharacter, which is meant for such private use
_REFUSED = re.compile(f"[\0\ud800-\udfff{_MARK}]")
_ESCAPE = re.compile(f"{_MARK}([0-9a-f]{{4}})")


def escaped(text: str) -> str:
    """Different strings stay different, so two users' names cannot become one."""
    return _REFUSED.sub(lambda match: f"{_MARK}{ord(match[0]):04x}", text)


def unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text) if _MARK in text else text
