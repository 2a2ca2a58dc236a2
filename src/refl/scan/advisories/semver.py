"""npm's versions and ranges, in the form that matching needs. The library is slow to import."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple


class Version(NamedTuple):
    """Unlike the library's versions, these can be sorted and put in a set."""

    numbers: tuple[int, int, int]
    released: bool = True  # a prerelease sorts before its release
    tags: tuple[tuple[bool, int | str], ...] = ()  # and a number before a word

    @classmethod
    def of(cls, parsed: Any) -> "Version":
        tags = tuple((isinstance(tag, str), tag) for tag in parsed.prerelease)
        return cls((parsed.major, parsed.minor, parsed.patch), not tags, tags)

    def __str__(self) -> str:
        numbers = ".".join(map(str, self.numbers))
        return numbers if self.released else f"{numbers}-{'.'.join(str(x) for _, x in self.tags)}"


def version(text: str) -> Version | None:
    import nodesemver  # type: ignore[import-untyped]

    try:
        return Version.of(nodesemver.semver(text, loose=True))
    except ValueError:
        return None


bound = version


def around(point: Version) -> Iterator[Version]:
    major, minor, patch = point.numbers
    yield point
    yield Version(point.numbers)
    yield Version((major, minor, patch + 1))


class Range:
    """Raises ValueError for what is not a range. A tag such as `latest` can be any version."""

    def __init__(self, text: str) -> None:
        import nodesemver

        text = "" if re.fullmatch(r"(?!v\d)[A-Za-z][\w-]*", text) else text.strip()
        self._range = nodesemver.Range(text, loose=True)  # as npm reads package.json
        exact = re.fullmatch(r"[v=\s]*(\d+\.\d+\.\d+([-+][\w.+-]+)?)", text)
        self.pin = exact[1] if exact else None

    def allows(self, point: Version) -> bool:
        return bool(self._range.test(str(point)))

    def bounds(self) -> Iterator[Version]:
        yield Version((0, 0, 0))
        yield from (Version.of(x.semver) for choice in self._range.set for x in choice if x.value)
