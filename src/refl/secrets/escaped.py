"""A tool call's arguments are JSON, so the command or file in them has to be read unescaped."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator

from refl.secrets.clues import Searched, pattern
from refl.secrets.found import Secret

_ESCAPE = r'\\([\\"nrt])'
_LOOKED_BACK = 600  # characters, more than any finder reads before its clue
_MEANS = {"n": "\n", "r": "\r", "t": "\t"}


def find(searched: Searched, in_plain: Callable[[Searched], Iterable[Secret]]) -> Iterator[Secret]:
    """What `in_plain` finds once the escapes are undone, at its place in the text as it is."""
    text = searched.text
    if "\\" not in text or "\n" in text.rstrip():
        return
    # Long before the first clue there is nothing to find. A cut at a space splits no escape.
    first = searched.first_place() if text.isascii() else 0
    cut = max(text.rfind(" ", 0, max(first - _LOOKED_BACK, 0)), 0)
    text = text[cut:]
    parts = pattern(_ESCAPE).split(text)
    parts[1::2] = [_MEANS.get(each, each) for each in parts[1::2]]
    if len(parts) == 1 or not (found := list(in_plain(Searched("".join(parts))))):
        return
    shortened = [each.start() - n for n, each in enumerate(pattern(_ESCAPE).finditer(text))]
    for start, end, kind in found:
        start, end = (cut + at + bisect_left(shortened, at) for at in (start, end))
        yield Secret(start, end, kind)
