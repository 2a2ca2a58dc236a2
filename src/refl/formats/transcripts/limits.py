"""How much of a transcript is held at once. Each limit is far above what the hosts write."""

LARGEST_RECORD = 32_000_000  # as `weight` counts
DEEPEST = 200
TOO_LARGE = f"over the limit of {LARGEST_RECORD // 1_000_000} MB or a million values"
TOO_DEEP = f"nested more than {DEEPEST} levels deep"

_VALUE = 32
_NESTS = (dict, list, tuple)


def weight(text: str) -> int:
    """The length of JSON text, and more for each value in it: `{}` decodes to 64 bytes."""
    return len(text) + _VALUE * sum(map(text.count, ",[{"))


def fits(text: str) -> bool:
    return weight(text) <= LARGEST_RECORD


def is_too_deep(value: object) -> bool:
    level = [value]
    for _ in range(DEEPEST + 1):
        # By identity, because data from Python can hold itself.
        nests = {id(each): each for each in level if isinstance(each, _NESTS)}
        if not nests:
            return False
        level = [
            item
            for each in nests.values()
            for item in (each.values() if isinstance(each, dict) else each)
        ]
    return True
