"""Known vulnerabilities: OSV records from a folder, a zip, the downloaded copy or the API."""

from collections.abc import Collection
from pathlib import Path

from refl.errors import BadInput
from refl.scan.advisories import cache, local
from refl.scan.advisories.cache import download
from refl.scan.advisories.lookup import Lookup, Query

__all__ = ["download", "look_up"]


def look_up(queries: Collection[Query], place: Path | None, online: bool) -> Lookup:
    """The records about these packages. Only `online` uses the network."""
    if place and online:
        raise BadInput("--advisories and --online name two sources", "Give one of them.")
    if place and not place.exists():
        raise BadInput(f"{place} does not exist", "Give a folder or a zip of OSV records.")
    if not queries:
        return Lookup()
    if place:
        return local.look_up(queries, place)
    if online:
        from refl.scan.advisories import api  # loads requests

        return api.look_up(queries)
    return cache.look_up(queries)
