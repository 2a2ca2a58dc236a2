"""Whether the versions that a specifier allows are among those that an advisory names."""

from collections.abc import Iterable
from dataclasses import dataclass
from types import ModuleType
from typing import Any

from refl.scan.advisories import pep440, semver
from refl.scan.advisories.record import NPM, PYPI, Advisory, Event
from refl.scan.finding import SEVERITIES

_Events = list[tuple[Any, str]]  # (version, kind), where the version None is before all others
Range = pep440.Range | semver.Range
# Each has `version`, `bound`, `around` and `Range`, for its own kind of version.
SCHEMES = {PYPI: pep440, NPM: semver}


@dataclass(frozen=True)
class Match:
    """One vulnerability, under all of its ids."""

    id: str
    aliases: tuple[str, ...]
    summary: str
    severity: str | None
    certain: bool  # every version that is allowed has it
    fixed: str | None

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"aliases": list(self.aliases)}


def read_range(ecosystem: str, specifier: str) -> Range:
    return pep440.Range(specifier) if ecosystem == PYPI else semver.Range(specifier)


def newest(ecosystem: str, versions: Iterable[str | None]) -> str | None:
    return max(filter(None, versions), key=SCHEMES[ecosystem].bound, default=None)


def matches(allowed: Range, advisories: list[Advisory]) -> list[Match]:
    found = []
    for group in _by_alias(advisories):
        verdicts = [(each, verdict) for each in group if (verdict := _judge(allowed, each))]
        if not verdicts:
            continue
        # PyPA's ids are the ones that pip-audit prints.
        first = min((x for x, _ in verdicts), key=lambda x: (not x.id.startswith("PYSEC"), x.id))
        names = {name for each in group for name in (each.id, *each.aliases)}
        levels = [each.severity for each in group if each.severity]
        found.append(
            Match(
                first.id,
                tuple(sorted(names - {first.id})),
                first.summary,
                max(levels, key=SEVERITIES.index, default=None),
                any(certain for _, (certain, _) in verdicts),
                newest(first.package.ecosystem, (fixed for _, (_, fixed) in verdicts)),
            )
        )
    return sorted(found, key=lambda match: match.id)


def _by_alias(advisories: list[Advisory]) -> list[list[Advisory]]:
    groups: list[tuple[set[str], list[Advisory]]] = []
    for advisory in advisories:
        names, members = {advisory.id, *advisory.aliases}, [advisory]
        for other in [group for group in groups if group[0] & names]:
            groups.remove(other)
            names, members = names | other[0], other[1] + members
        groups.append((names, members))
    return [members for _, members in groups]


def _judge(allowed: Range, advisory: Advisory) -> tuple[bool, str | None] | None:
    """Whether all allowed versions are affected, and the fix. None if no allowed version is."""
    scheme = SCHEMES[advisory.package.ecosystem]
    listed = {point for text in advisory.versions if (point := scheme.version(text))}
    ranges = [events for each in advisory.ranges if (events := _sorted(scheme, each))]
    # The answer changes only at a bound, so each bound and the gap above it stand for all versions.
    if allowed.pin:
        points = {scheme.version(allowed.pin)}
    else:
        bounds = {*allowed.bounds(), *(point for each in ranges for point, _ in each if point)}
        points = {near for point in bounds for near in scheme.around(point)} | listed
        points = set(filter(allowed.allows, points))
    hit = {x for x in points if x in listed or any(_within(x, events) for events in ranges)}
    if not hit:
        cannot_tell = not listed and (not ranges or len(ranges) < len(advisory.ranges))
        return (False, None) if cannot_tell else None
    fixes = [
        event.version
        for each in advisory.ranges
        for event in each
        if event.kind == "fixed" and (point := scheme.bound(event.version)) and point > max(hit)
    ]
    return hit == points, min(fixes, key=scheme.bound, default=None)


def _sorted(scheme: ModuleType, events: tuple[Event, ...]) -> _Events | None:
    """None if a bound cannot be placed."""
    start: _Events = [(None, "introduced")]
    from_zero = Event("introduced", "0") in events or all(x.kind != "introduced" for x in events)
    rest = [
        (scheme.bound(each.version), each.kind)
        for each in events
        if each not in (("introduced", "0"), ("limit", "*"))
    ]
    if any(point is None for point, _ in rest):
        return None
    # At one version, a range ends before the next begins: "fixed" sorts before "introduced".
    return (start if from_zero else []) + sorted(rest)


def _within(point: Any, events: _Events) -> bool:
    limits = [bound for bound, kind in events if kind == "limit"]
    if limits and point >= max(limits):
        return False
    inside = False
    for bound, kind in events:
        if kind == "introduced" and (bound is None or point >= bound):
            inside = True
        elif (kind == "fixed" and point >= bound) or (kind == "last_affected" and point > bound):
            inside = False
    return inside
