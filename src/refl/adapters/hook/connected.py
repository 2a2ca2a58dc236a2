"""Two quick questions to the records of `sync.connection`, which is too slow to import here."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from refl.store.files import path_below
from refl.store.layout import personal_store

_DAMAGE = (OSError, ValueError, LookupError, TypeError)  # `doctor` reports it


def folder() -> Path:
    return personal_store().with_name("connections")


def has_hook(root: Path, host: str, here: Path | None = None) -> bool:
    """With `here`, one for another project does not count."""
    for record in _records():
        with suppress(*_DAMAGE):
            is_near = not here or not record["project"] or here.is_relative_to(record["project"])
            is_named = (record["store"], record["host"]) == (str(root), host)
            if is_named and is_near and "hooks" in record["config"]:
                return True
    return False


def may_export_to(file: Path) -> bool:
    try:
        return any(path_below(Path(record["skills"]), file) for record in _records())
    except _DAMAGE:
        return True


def _records() -> Iterator[Any]:
    """None for one that cannot be read."""
    for file in folder().glob("*/*.json"):
        try:
            yield json.loads(file.read_bytes())
        except _DAMAGE:
            yield None
