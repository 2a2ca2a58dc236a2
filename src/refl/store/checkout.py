"""What is committed but not on disk, as in a sparse checkout. The ledger cannot know of it."""

import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from refl.errors import BadInput
from refl.store import receipts
from refl.store.git import Git
from refl.store.layout import CONTENT_FOLDERS, RECEIPTS


class Checkout:
    """For one operation. It asks git seldom, since a batch checks hundreds of changes."""

    def __init__(self, root: Path, git: Git) -> None:
        self._root, self._git = root, git

    def absent(self, places: Iterable[str]) -> list[str]:
        """The committed files at or below these places that are not on disk."""
        suspects = [
            place
            for place in places
            if not place.startswith("skills/")
            or any(f"{path}/".startswith(f"{place}/") for path in self._absent_from_skills)
        ]
        return self._absent(*suspects) if suspects else []

    @cached_property
    def absent_receipts(self) -> list[str]:
        return list(filter(receipts.id_at, self._absent(RECEIPTS)))

    def is_left_out(self, path: str) -> bool:
        """Whether git itself keeps an absent file off the disk, so that nobody deleted it."""
        return self._git.is_clean(f":(literal){path}")

    def refusal(self, path: str) -> BadInput:
        if not self.is_left_out(path):
            return BadInput(
                f"{path} is committed, but was deleted here",
                f"Bring it back with `git checkout HEAD -- {path}`, or commit its deletion.",
            )
        inside = self._root.relative_to(self._git.top())
        folders = " ".join((inside / each).as_posix() for each in (".refl", *CONTENT_FOLDERS))
        return BadInput(
            f"This checkout leaves out part of the store, such as {path}",
            f"Run `git sparse-checkout add {folders}` at the top of the repository.",
        )

    @cached_property
    def _absent_from_skills(self) -> list[str]:
        return self._absent("skills")

    def _absent(self, *places: str) -> list[str]:
        if not self._has_commits:
            return []
        committed = self._git.tree("HEAD", *places)
        return [path for path in committed if not os.path.lexists(f"{self._root}/{path}")]

    @cached_property
    def _has_commits(self) -> bool:
        with suppress(BadInput):  # proposing works without git, and approval checks again
            return self._git.resolve("HEAD") is not None
        return False
