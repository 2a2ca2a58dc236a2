"""Quick searches that tell where a slow pattern could match, and where it cannot.

Clues are patterns, parted by spaces. Each should open with a literal, since `re` finds those many
times faster than anything else. One with no capital ignores case. To a clue, every character
outside ASCII is a `?`.
"""

import re
from collections.abc import Callable
from functools import cache

# The only letters outside ASCII that match one inside it when case is ignored.
_ASCII_TWINS = {"\u0130": "i", "\u0131": "i", "\u017f": "s", "\u212a": "k"}


class Searched:
    def __init__(self, text: str) -> None:
        self.text = text
        if not text.isascii():
            for twin, letter in _ASCII_TWINS.items():
                text = text.replace(twin, letter)
        data = text.encode("ascii", "replace")  # a byte for each character, so places agree
        self._by_case = {True: data, False: data.lower()}

    def has_any(self, clues: str) -> bool:
        return any(clue.search(self._by_case[is_cased]) for clue, is_cased in _compiled(clues))

    def places(self, clues: str) -> list[int]:
        found = [clue.finditer(self._by_case[is_cased]) for clue, is_cased in _compiled(clues)]
        return sorted([match.start() for matches in found for match in matches])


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
def _compiled(clues: str) -> list[tuple[re.Pattern[bytes], bool]]:
    return [(re.compile(clue.encode()), clue != clue.lower()) for clue in clues.split()]
