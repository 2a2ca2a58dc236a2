"""Finding the messages that Hermes stored a second time.

Compaction keeps the old rows and appends the new context: copies of the first few messages, a
summary, and copies of the last ones. A branch or a continuation opens with copies from its parent.
Nothing marks a copy, and a user who repeats an instruction must not be taken for one. So copies are
looked for only where a context starts, and only in their first order.
"""

from collections.abc import Sequence
from typing import NamedTuple

_LONGEST_HEAD = 12  # the messages that Hermes keeps before a summary
_MOST_MISSES = 2  # Hermes changes a copy now and then, such as by dropping its image


class Mark(NamedTuple):
    key: int  # the same for a message and its copy
    summary: bool
    compacted: bool


def copies(marks: Sequence[Mark], inherited: Sequence[Mark]) -> set[int]:
    """The indexes of the copies among `marks`. `inherited` are the parent session's."""
    found, earlier = set(), [mark.key for mark in inherited]
    starts = _context_starts(marks)
    for start, end in zip(starts, [*starts[1:], len(marks)], strict=True):
        at = misses = 0
        for index in range(start, end):
            if at == len(earlier) or misses > _MOST_MISSES:
                break
            try:
                at, misses = earlier.index(marks[index].key, at) + 1, 0
                found.add(index)
            except ValueError:
                misses += not marks[index].summary
        earlier = [mark.key for mark in marks[start:end]]
    return found


def _context_starts(marks: Sequence[Mark]) -> list[int]:
    starts, settled = [0], -1  # `settled` is the last summary, which belongs to the last start
    for index, mark in enumerate(marks):
        if index and marks[index - 1].compacted and not mark.compacted:
            return [*starts, index]  # the live context
        if mark.summary and mark.compacted:
            near = range(index - 1, max(settled, index - _LONGEST_HEAD - 1), -1)
            start = next((at for at in near if marks[at].key == marks[0].key), index)
            starts += [start] if start else []
            settled = index
    return starts
