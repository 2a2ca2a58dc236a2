"""Finding long runs of certain characters, several times faster than a pattern does."""

from collections.abc import Iterator
from functools import cache


def long_runs(text: str | bytes, marks: str, least: int) -> Iterator[tuple[int, int]]:
    """The span of each run of at least `least` ASCII letters, digits and `marks`."""
    plain = text.encode("ascii", "replace") if isinstance(text, str) else text
    mask = plain.translate(_table(marks)) + b" "
    run, end = b"x" * least, 0
    while (start := mask.find(run, end)) >= 0:
        end = mask.index(b" ", start)
        yield start, end


@cache
def _table(marks: str) -> bytes:
    return b"".join(b"x" if c.isalnum() or c in marks else b" " for c in map(chr, range(256)))
