"""A store as one git tree holds it: a commit, or what is about to be committed."""

from collections.abc import Iterable, Mapping
from typing import Any

from refl.errors import BadInput
from refl.store import plain_yaml
from refl.store.files import EXECUTABLE, LINK, PLAIN, Content
from refl.store.git import Git
from refl.store.layout import MARKER, require_known_format

Tree = Mapping[str, tuple[str, str]]  # path: (mode, object id)


class Snapshot:
    def __init__(self, git: Git, tree: Tree, folder: str = "") -> None:
        """`folder` is where the store is in `tree`: empty, or ending in a slash."""
        self._git, self._folder = git, folder
        self.entries = {p.removeprefix(folder): e for p, e in tree.items() if p.startswith(folder)}

    def under(self, *folders: str) -> set[str]:
        starts = tuple(f"{folder}/" for folder in folders)
        return {path for path in self.entries if f"{path}/".startswith(starts)}

    def read(self, paths: Iterable[str]) -> dict[str, Content]:
        """Those of the files that exist. Links and submodules have the mode LINK."""
        entries = {path: self.entries[path] for path in paths if path in self.entries}
        blobs = self._git.blobs(id for mode, id in entries.values() if mode in (PLAIN, EXECUTABLE))
        return {
            path: Content(blobs[id], mode) if mode in (PLAIN, EXECUTABLE) else Content(b"", LINK)
            for path, (mode, id) in entries.items()
        }

    def shared_settings(self) -> dict[str, Any]:
        """What refl.yaml says, as it is written."""
        content, name = self.read([MARKER]).get(MARKER), self._folder + MARKER
        if content is None:
            return {}
        try:
            found = plain_yaml.load(content.data, f"{name} in git")
            require_known_format(found.get("format"), name)
        except (ValueError, AttributeError):
            raise BadInput(
                f"{name} in git does not hold a store's settings", "Correct it, and stage it."
            ) from None
        return dict(found)
