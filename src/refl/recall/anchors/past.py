"""A project's commits as trees of files, each read from git once."""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache
from pathlib import Path

from refl.recall.anchors import scripts
from refl.recall.anchors.disk import Anchor
from refl.recall.anchors.names import PATH
from refl.store.git_history import GitHistory
from refl.store.paths import folders_above
from refl.text import decode


class Past:
    def __init__(self, top: Path) -> None:
        self.git = GitHistory(top)
        self.moves = lru_cache(64)(self.git.moves)
        self.at = lru_cache(8)(self._tree)
        self._texts: dict[str, str] = {}

    @cached_property
    def head(self) -> str | None:
        return self.git.head()

    @cached_property
    def checked_out(self) -> list[tuple[int, str]]:
        return self.git.checked_out()

    def texts(self, blobs: Iterable[str]) -> dict[str, str]:
        unread = self.git.blobs(id for id in blobs if id not in self._texts)
        self._texts |= {id: decode(data, "replace") for id, data in unread.items()}
        return self._texts

    def _tree(self, commit: str) -> "Tree":
        return Tree(self, {path: id for path, (_, id) in self.git.tree(commit).items()})


class Tree:
    def __init__(self, past: Past, blobs: dict[str, str]) -> None:
        self._past, self.blobs = past, blobs

    @cached_property
    def folders(self) -> set[str]:
        parents = {path.rpartition("/")[0] for path in self.blobs} - {""}
        return parents | {folder for path in parents for folder in folders_above(path)}

    def has(self, anchor: Anchor) -> bool:
        if anchor.kind == PATH:
            return anchor.place in self.blobs or anchor.place in self.folders
        return scripts.has(self.scripts(anchor), anchor.script)

    def scripts(self, beside: Anchor) -> dict[str, scripts.Script] | None:
        return scripts.defined(beside.kind, beside.place, self)

    def ending_in(self, name: str) -> list[str]:
        """In any case, since people write `readme.md`."""
        end = f"/{name.lower()}"
        return [path for path in (*self.blobs, *self.folders) if f"/{path.lower()}".endswith(end)]

    def under(self, folder: str) -> list[str]:
        return [path for path in self.blobs if path.startswith(f"{folder}/")]

    def homes_of(self, kind: str, script: str) -> list[str]:
        """The folders whose manifest has this script."""
        names = scripts.MANIFESTS[kind]
        manifests = [path for path in self.blobs if path.rpartition("/")[2] in names]
        self._past.texts(self.blobs[path] for path in manifests)  # in one call
        folders = dict.fromkeys(path.rpartition("/")[0] for path in manifests)
        return [each for each in folders if script in (self.scripts(Anchor(kind, each)) or ())]

    def read(self, path: str) -> str | None:
        id = self.blobs.get(path)
        return self._past.texts([id])[id] if id else None

    def matching(self, pattern: str) -> list[str]:
        depth = pattern.count("/")
        return [p for p in self.blobs if p.count("/") == depth and fnmatchcase(p, pattern)]
