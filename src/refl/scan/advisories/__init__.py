"""Known vulnerabilities: OSV records from a folder, a zip, the downloaded copy or the API."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from refl.errors import BadInput

if TYPE_CHECKING:
    from refl.scan.advisories.lookup import Data, Lookup, Query

ECOSYSTEMS = ("PyPI", "npm")


def look_up(queries: Collection[Query], place: Path | None, online: bool) -> Lookup:
    """The records about these packages. Only `online` uses the network."""
    if place and online:
        raise BadInput("--advisories and --online name two sources", "Give one of them.")
    if place and not place.exists():
        raise BadInput(f"{place} does not exist", "Give a folder or a zip of OSV records.")
    if not queries:
        from refl.scan.advisories.lookup import Lookup

        return Lookup()
    if place:
        from refl.scan.advisories import local

        return local.look_up(queries, place)
    if online:
        from refl.scan.advisories import api

        return api.look_up(queries)
    from refl.scan.advisories import cache

    return cache.look_up(queries)


def download(ecosystems: Sequence[str] = ECOSYSTEMS) -> Data:
    """Fetch the copy that checks use by default. A failure keeps the previous copy."""
    from refl.scan.advisories import cache

    return cache.download(ecosystems)
