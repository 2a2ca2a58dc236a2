"""Quick searches that tell where a slow pattern could match, and where it cannot.

Clues are patterns, parted by spaces. Each should open with a literal, since `re` finds those many
times faster than anything else. One with no capital ignores case. To a clue, every character
outside ASCII is a `?`.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import chain, repeat
from typing import Any, TypeVar

T = TypeVar("T")

# The only letters outside ASCII that match one inside it when case is ignored.
_ASCII_TWINS = {"\u0130": "i", "\u0131": "i", "\u017f": "s", "\u212a": "k"}


class Searched:
    def __init__(self, text: str) -> None:
        self.text = text
        if not text.isascii():
            for twin, letter in _ASCII_TWINS.items():
                text = text.replace(twin, letter)
        self._data = text.encode("ascii", "replace")  # a byte for each character, so places agree
        self._lower = self._data.lower()

    def has_any(self, clues: str) -> bool:
        return any(self._each(re.Pattern.search, clues))

    def places(self, clues: str) -> list[int]:
        matches = chain.from_iterable(self._each(re.Pattern.finditer, clues))
        return sorted(map(re.Match.start, matches))

    def _each(self, search: Callable[[Any, Any], T], clues: str) -> Iterator[T]:
        """Most texts are short, and a loop in Python would take longer than the searches."""
        cased, others = _compiled(clues)
        return chain(
            map(search, cased, repeat(self._data)), map(search, others, repeat(self._lower))
        )


def sub_at(
    starts: list[int], pattern: re.Pattern[str], new: Callable[[re.Match[str]], str], text: str
) -> str:
    """What `pattern.sub` gives, if its matches can begin only at these ascending places."""
    parts, done = [], 0
    for start in starts:
        if start >= done and (match := pattern.match(text, start)):
            parts += [text[done:start], new(match)]
            done = match.end()
    return "".join([*parts, text[done:]]) if parts else text


@cache
def _compiled(clues: str) -> tuple[list[re.Pattern[bytes]], list[re.Pattern[bytes]]]:
    """Those that have a capital, and the others."""
    every = clues.encode().split()
    cased = [re.compile(clue) for clue in every if clue != clue.lower()]
    return cased, [re.compile(clue) for clue in every if clue == clue.lower()]
