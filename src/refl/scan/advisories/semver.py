"""npm's versions and ranges, in the form that matching needs."""

import operator
import re
from collections.abc import Iterator
from typing import NamedTuple

_PART = r"(\d+|[xX*])"
_PARTIAL = re.compile(rf"[v=]*{_PART}(?:\.{_PART})?(?:\.{_PART})?(?:-?([\w.-]+))?(?:\+[\w.-]+)?")
_TESTS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class Version(NamedTuple):
    numbers: tuple[int, ...]
    released: bool = True  # a prerelease sorts before its release
    tags: tuple[tuple[bool, int, str], ...] = ()


def _partial(text: str) -> tuple[tuple[int, ...], Version]:
    """The numbers that are given, and the lowest version that has them."""
    match = _PARTIAL.fullmatch(text)
    if not match or (match[4] and not match[3]):
        raise ValueError(f"{text!r} is not a version")
    given: tuple[int, ...] = ()
    for part in match.groups()[:3]:
        if not part or not part.isdigit():
            break
        given += (int(part),)
    tags = match[4].split(".") if match[4] else []
    keys = tuple((False, int(x), "") if x.isdigit() else (True, 0, x) for x in tags)
    return given, Version((*given, 0, 0, 0)[:3], not keys, keys)


def version(text: str) -> Version | None:
    try:
        return _partial(text.strip())[1]
    except ValueError:
        return None


bound = version


def around(point: Version) -> Iterator[Version]:
    yield point
    yield Version(point.numbers)
    yield _after(point.numbers)


def _after(numbers: tuple[int, ...]) -> Version:
    return Version((*numbers[:-1], numbers[-1] + 1, 0, 0)[:3])


def _comparisons(sign: str, text: str) -> list[tuple[str, Version]]:
    given, low = _partial(text)
    if not given:
        return [("<", low)] if sign in ("<", ">") else []
    if sign == "^":
        kept = next((n + 1 for n, number in enumerate(given) if number), len(given))
        return [(">=", low), ("<", _after(given[:kept]))]
    if sign in ("~", "~>"):
        return [(">=", low), ("<", _after(given[:2]))]
    if sign in ("", "="):
        return [(">=", low), ("<=", low) if len(given) == 3 else ("<", _after(given))]
    if len(given) < 3 and sign in (">", "<="):
        return [(">=" if sign == ">" else "<", _after(given))]
    return [(sign, low)]


class Range:
    """Raises ValueError for what is not a range. A tag such as `latest` can be any version."""

    def __init__(self, text: str) -> None:
        text = "" if re.fullmatch(r"(?!v\d)[A-Za-z][\w-]*", text) else text.strip()
        self._choices = [
            [
                each
                for sign, partial in re.findall(r"\s*([<>]=?|~>?|[=^]|)\s*(\S+)", choice)
                for each in _comparisons(sign, partial)
            ]
            for choice in re.sub(r"(\S+)\s+-\s+(\S+)", r">=\1 <=\2", text).split("||")
        ]
        exact = re.fullmatch(r"[v=\s]*(\d+\.\d+\.\d+([-+][\w.+-]+)?)", text)
        self.pin = exact[1] if exact else None

    def allows(self, point: Version) -> bool:
        # npm picks a prerelease only for a range that names one of the same release.
        return any(
            all(_TESTS[sign](point, limit) for sign, limit in choice)
            and (
                point.released
                or any(not x.released and x.numbers == point.numbers for _, x in choice)
            )
            for choice in self._choices
        )

    def bounds(self) -> Iterator[Version]:
        yield Version((0, 0, 0))
        yield from (limit for choice in self._choices for _, limit in choice)
