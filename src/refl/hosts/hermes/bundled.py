"""The skills that came with Hermes, or from its hub."""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path


def bundled(root: Path, places: list[str], even_if_changed: bool) -> set[str]:
    digests, from_hub = {}, set()
    with suppress(OSError, ValueError):
        lines = (root / ".bundled_manifest").read_text("utf-8").splitlines()
        digests = dict(line.strip().partition(":")[::2] for line in lines)
    with suppress(OSError, ValueError, KeyError, AttributeError, TypeError):
        records = json.loads((root / ".hub/lock.json").read_bytes())["installed"]
        from_hub = {each["install_path"] for each in records.values()}

    def is_bundled(place: str) -> bool:
        digest = digests.get(place.rpartition("/")[2])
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
