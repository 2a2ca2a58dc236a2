"""Finding the skills in a host's folder."""

import os
from contextlib import suppress
from pathlib import Path

from refl.hosts.interface import Host
from refl.store.paths import SKILL_FILE

_NOT_SEARCHED = ("node_modules", "venv", "site-packages", "__pycache__")
_DEEPEST = 4


def found_in(host: Host, root: Path, start: str = "") -> list[str]:
    """Each skill's folder, relative to `root` and so with its category."""
    found = []
    with suppress(FileNotFoundError, NotADirectoryError):
        for name in sorted(os.listdir(root / start)):
            place = f"{start}{name}"
            if (
                name.startswith(".")
                or name in _NOT_SEARCHED
                or place in host.reserved_skill_folders
            ):
                continue
            if (root / place / SKILL_FILE).is_file():
                found.append(place)
            elif place.count("/") < _DEEPEST:
                found += found_in(host, root, f"{place}/")
    return found
