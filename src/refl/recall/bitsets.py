"""Sets of rows as the bits of an integer, so that a search takes no step for each row.

Common terms are kept so, since FTS5 reads their rows too slowly at 50,000 entries.
"""

from collections.abc import Iterable, Sequence

_IS_NOT_ZERO = b"\0" + b"\1" * 255


def from_rows(rows: Sequence[int]) -> int:
    data = bytearray(max(rows, default=0) // 8 + 1)
    for row in rows:
        data[row >> 3] |= 1 << (row & 7)
    return from_bytes(data)


def from_bytes(data: bytes | bytearray) -> int:
    return int.from_bytes(data, "little")


def to_bytes(rows: int) -> bytes:
    return rows.to_bytes(rows.bit_length() // 8 + 1, "little")


def members(rows: int) -> list[int]:
    return highest(rows, rows.bit_length())[::-1]


def highest(rows: int, k: int) -> list[int]:
    data = to_bytes(rows)
    marks, at = data.translate(_IS_NOT_ZERO), len(data)
    found: list[int] = []
    while len(found) < k and (at := marks.rfind(1, 0, at)) >= 0:
        byte = data[at]
        while byte:
            found.append(8 * at + byte.bit_length() - 1)
            byte ^= 1 << byte.bit_length() - 1
    return found[:k]


def heaviest(weighted: Iterable[tuple[int, int]], among: int, k: int) -> list[int]:
    """The `k` rows whose sets' weights add up to most; of equals, the highest rows.

    All the sums are made at once: `digits[n]` is the set of rows whose sum has bit n.
    """
    digits = [0] * 32
    for rows, weight in weighted:
        for start in range(weight.bit_length()):
            carry, place = rows if weight >> start & 1 else 0, start
            while carry:
                digits[place], carry = digits[place] ^ carry, digits[place] & carry
                place += 1
    chosen, undecided = 0, among
    for digit in filter(None, reversed(digits)):
        ahead = undecided & digit
        if (chosen | ahead).bit_count() > k:
            undecided = ahead
        else:
            chosen, undecided = chosen | ahead, undecided ^ ahead
    return highest(chosen, k) + highest(undecided, k - chosen.bit_count())
