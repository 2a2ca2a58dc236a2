"""Checks on the whole set-up."""

from collections.abc import Iterator
from pathlib import Path

from refl.models import health
from refl.models.health import Check
from refl.store import settings
from refl.store.git import Git
from refl.store.layout import Layout, existing_store
from refl.sync import health as connections


def examine(store: str | None = None) -> Iterator[Check]:
    root = existing_store(store)
    values = settings.load(root)
    yield health.attempt("git", lambda: f"commits as {Git(root or Path.cwd()).require_identity()}")
    if root:
        yield Check("store", "ok", f"{root}; `refl verify` checks its files")
        yield from connections.check_all(Layout.at(root))
    else:
        yield Check("store", "not-checked", "There is none yet; `refl init` makes one.")
    yield from health.check_all(values)
