"""Reading one record in the OSV format."""

import re
from dataclasses import dataclass
from typing import Any, NamedTuple

from refl.scan.advisories.severity import severity_of
from refl.text import one_line

PYPI, NPM = "PyPI", "npm"
_ECOSYSTEMS = {"pypi": PYPI, "npm": NPM}
_EVENTS = ("introduced", "fixed", "last_affected", "limit")


class Package(NamedTuple):
    ecosystem: str
    name: str


class Event(NamedTuple):
    kind: str
    version: str


@dataclass(frozen=True)
class Advisory:
    """What one record says about one package."""

    id: str
    package: Package
    aliases: tuple[str, ...]
    summary: str
    severity: str | None
    versions: tuple[str, ...]
    ranges: tuple[tuple[Event, ...], ...]


def package(ecosystem: str, name: str) -> Package:
    return Package(ecosystem, re.sub(r"[-_.]+", "-", name).lower() if ecosystem == PYPI else name)


def ecosystem_named(name: str) -> str | None:
    return _ECOSYSTEMS.get(name.strip().lower())


def read_record(record: Any) -> list[Advisory]:
    """Its advisories for PyPI and npm packages. Raises ValueError if it is malformed."""
    try:
        if record.get("withdrawn") not in (None, "", "null", "~"):
            return []
        return [each for entry in _list(record, "affected") if (each := _advisory(record, entry))]
    except KeyError as error:
        raise ValueError(f"{error} is missing") from None
    except (AttributeError, TypeError):
        raise ValueError("it does not follow the OSV schema") from None


def _advisory(record: dict[str, Any], entry: dict[str, Any]) -> Advisory | None:
    if not entry.get("package") or not (kind := ecosystem_named(entry["package"]["ecosystem"])):
        return None
    name = entry["package"]["name"].strip()
    if not re.fullmatch(r"[\w@/.~!*'()+-]+", name, re.A):
        raise ValueError(f"{name!r} is not a package's name")
    ranges = [
        tuple(_event(event) for event in each["events"])
        for each in _list(entry, "ranges")
        if each["type"].upper() != "GIT"
    ]
    return Advisory(
        id=record["id"].strip(),
        package=package(kind, name),
        aliases=tuple(map(str, _list(record, "aliases"))),
        summary=one_line(record.get("summary") or record.get("details") or "", 160),
        severity=severity_of(record, entry),
        versions=tuple(map(str, _list(entry, "versions"))),
        ranges=tuple(filter(None, ranges)),
    )


def _event(event: dict[str, Any]) -> Event:
    kinds = [kind for kind in _EVENTS if kind in event]
    if len(kinds) != 1:
        raise ValueError(f"an event needs exactly one of {', '.join(_EVENTS)}")
    return Event(kinds[0], str(event[kinds[0]]))


def _list(holder: dict[str, Any], key: str) -> list[Any]:
    value = holder.get(key) or []
    if not isinstance(value, list) and value not in ("null", "~"):
        raise ValueError(f"'{key}' is not a list")
    return value if isinstance(value, list) else []
