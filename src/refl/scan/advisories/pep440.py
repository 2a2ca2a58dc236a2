"""Python's versions and specifiers, in the form that matching needs."""

import re
from collections.abc import Iterator
from functools import cache

from packaging.specifiers import SpecifierSet
from packaging.version import Version


@cache
def version(text: str) -> Version | None:
    try:
        return Version(Version(text).public)  # a local build has its release's faults
    except ValueError:
        return None


def bound(text: str) -> Version | None:
    """Real records have bounds such as `2.1.0-NA`, whose leading numbers still place them."""
    numbers = re.match(r"v?\d+(\.\d+)+", text)
    return version(text) or (version(numbers[0]) if numbers else None)


def around(point: Version) -> Iterator[Version]:
    """A version, and one in the gap above it."""
    yield point
    yield Version(point.base_version)
    yield Version(point.base_version + ".0.0.0.1")


class Range:
    """Raises ValueError for a specifier that cannot be compared with versions."""

    def __init__(self, text: str) -> None:
        self._set = SpecifierSet(re.sub(r"\+[\w.]+", "", text.replace("===", "==")))
        pins = [x.version for x in self._set if x.operator == "==" and "*" not in x.version]
        self.pin = pins[0] if pins else None

    def allows(self, point: Version) -> bool:
        return self._set.contains(point, prereleases=True)

    def bounds(self) -> Iterator[Version]:
        yield Version("0")
        for each in self._set:
            point = Version(each.version.removesuffix(".*"))
            yield point
            if each.version.endswith(".*"):
                yield Version(".".join(map(str, (*point.release[:-1], point.release[-1] + 1))))
