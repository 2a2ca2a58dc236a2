"""Three-way merges by line.

Unlike `git merge-file`, edits that only touch are no conflict, and two additions at one spot
both survive. That is safe because every merged result is reviewed before it lands.
"""

from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple, TypeVar

from refl.store.files import Content
from refl.text import as_text, split_lines

T = TypeVar("T")


class Hunk(NamedTuple):
    """Lines `start` to `end` of the old text become `lines`."""

    start: int
    end: int
    lines: tuple[str, ...]


class Clash(Exception):
    """Both sides changed these lines of the base; None stands for the whole file."""

    def __init__(self, lines: set[int] | None = None) -> None:
        self.lines = lines


def lines_of(content: Content | None) -> list[str] | None:
    """Lines that all have an ending, so that appending never counts as editing the last one."""
    text = as_text(content.data) if content else ""
    if text is None:
        return None
    if text and not text.endswith("\n"):
        text += "\r\n" if "\r\n" in text else "\n"
    return split_lines(text)


def common_ends(old: Sequence[str], new: Sequence[str]) -> tuple[int, int]:
    """How many items are the same at the start, and how many more at the end."""
    shortest = min(len(old), len(new))
    head = next((n for n in range(shortest) if old[n] != new[n]), shortest)
    tail = next((n for n in range(shortest - head) if old[~n] != new[~n]), shortest - head)
    return head, tail


def hunks(old: Sequence[str], new: Sequence[str]) -> list[Hunk]:
    # The matcher is quadratic at worst, so it gets only the stretch that differs.
    head, tail = common_ends(old, new)
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    matcher = SequenceMatcher(None, old, new, autojunk=len(new) > 2000)
    return [
        Hunk(head + start, head + end, tuple(new[first:last]))
        for tag, start, end, first, last in matcher.get_opcodes()
        if tag != "equal"
    ]


def merge(base: Content | None, current: Content | None, wanted: Content | None) -> Content | None:
    """`current`, with the step from `base` to `wanted` applied to it."""
    if base is None or current is None or wanted is None:
        return _pick(base, current, wanted)
    mode = _pick(base.mode, current.mode, wanted.mode)
    if len({base.data, current.data, wanted.data}) < 3:
        return Content(_pick(base.data, current.data, wanted.data), mode)
    old, ours, theirs = lines_of(base), lines_of(current), lines_of(wanted)
    if old is None or ours is None or theirs is None:
        raise Clash
    text = "".join(_merge_lines(old, hunks(old, ours), hunks(old, theirs)))
    if not _pick(*(each.data.endswith(b"\n") for each in (base, current, wanted))):
        text = text.removesuffix("\n").removesuffix("\r")
    return Content(text.encode(), mode)


def _pick(base: T, current: T, wanted: T) -> T:
    if current == base:
        return wanted
    if wanted in (base, current):
        return current
    raise Clash


def _merge_lines(base: list[str], ours: list[Hunk], theirs: list[Hunk]) -> list[str]:
    for hunk in list(theirs):
        for other in list(ours):
            if _includes(other, hunk):
                theirs.remove(hunk)
                break
            if _includes(hunk, other):
                ours.remove(other)
    clashing: set[int] = set()
    for hunk in theirs:
        if any(hunk.start < other.end and other.start < hunk.end for other in ours):
            clashing.update(range(hunk.start, hunk.end) or (hunk.start - 1, hunk.start))
    if clashing:
        raise Clash(clashing)
    merged, position = [], 0
    for hunk in sorted(ours + theirs, key=lambda hunk: (hunk.start, hunk.end)):
        merged += [*base[position : hunk.start], *hunk.lines]
        position = hunk.end
    return merged + base[position:]


def _includes(whole: Hunk, part: Hunk) -> bool:
    """The same edit, or an addition at the same spot that opens or closes with the other."""
    if whole == part:
        return True
    size = len(part.lines)
    same_spot = whole.start == whole.end == part.start == part.end
    return same_spot and part.lines in (whole.lines[:size], whole.lines[-size:])
