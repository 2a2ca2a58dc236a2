"""Finding the skills in a host's folder."""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path

from refl.store.paths import SKILL_FILE

_NOT_SEARCHED = ("node_modules", "venv", "site-packages", "__pycache__")
_DEEPEST = 4


def found_in(root: Path, start: str = "") -> list[str]:
    """Each skill's folder, relative to `root` and so with its category."""
    found = []
    with suppress(FileNotFoundError, NotADirectoryError):
        for name in sorted(os.listdir(root / start)):
            place = f"{start}{name}"
            if name.startswith(".") or name in _NOT_SEARCHED or place == "synced":
                continue
            if (root / place / SKILL_FILE).is_file():
                found.append(place)
            elif place.count("/") < _DEEPEST:
                found += found_in(root, f"{place}/")
    return found


def installed(root: Path, places: list[str], *, even_if_changed: bool) -> set[str]:
    """Those that came with Hermes or from its hub, and so are nobody's lessons."""
    bundled, from_hub = {}, set()
    with suppress(OSError, ValueError):
        lines = (root / ".bundled_manifest").read_text("utf-8").splitlines()
        bundled = dict(line.strip().partition(":")[::2] for line in lines)
    with suppress(OSError, ValueError, KeyError, AttributeError, TypeError):
        records = json.loads((root / ".hub/lock.json").read_bytes())["installed"]
        from_hub = {each["install_path"] for each in records.values()}

    def is_bundled(place: str) -> bool:
        digest = bundled.get(place.rpartition("/")[2])
        if digest is None:
            return False
        return even_if_changed or not digest or digest == _hermes_hash(root / place)

    return {place for place in places if place in from_hub or is_bundled(place)}


def _hermes_hash(folder: Path) -> str:
    parts = (
        os.fsencode(file.relative_to(folder)) + file.read_bytes()
        for file in sorted(folder.rglob("*"))
        if file.is_file()
    )
    return hashlib.md5(b"".join(parts), usedforsecurity=False).hexdigest()
