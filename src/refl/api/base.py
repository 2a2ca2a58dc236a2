"""What the groups of `Store`'s methods share."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from refl.errors import BadInput
from refl.propose.workspace import Workspace
from refl.store import settings
from refl.store.layout import Layout
from refl.text import encodable

AnyPath = str | os.PathLike[str]
T = TypeVar("T")


class Base:
    def __init__(self, layout: Layout) -> None:
        """Use `open`, or `Store.init`."""
        self._layout = layout

    @property
    def root(self) -> Path:
        return self._layout.root

    def settings(self) -> dict[str, Any]:
        return settings.load(self.root)

    @contextmanager
    def _workspace(self) -> Iterator[Workspace]:
        with Workspace(self._layout) as workspace:
            yield workspace

    def _with_caches(self, job: Callable[[Workspace], T]) -> T:
        from refl.recall.index import with_sound_caches

        def attempt() -> T:
            with self._workspace() as workspace:
                return job(workspace)

        return with_sound_caches(self._layout, attempt)


def user_name(user: str | None) -> str | None:
    if user is not None and not user.strip():
        raise BadInput("The user's name is empty", "Give a name, or leave it out to share.")
    return encodable(user.strip()) if user else None
