"""Reading a great many small files, with few system calls for each."""

import os
import stat
from collections.abc import Iterable, Iterator
from pathlib import Path

from refl.store.files import EXECUTABLE, PLAIN
from refl.store.paths import folders_above

_LARGEST, _AT_ONCE = 2**24, 2**18  # bytes

# An ordinary file's bytes and mode. For anything else None, and `files` can say why.
Found = tuple[bytes, str] | None


class Reader:
    """For one pass over a store: each folder is looked at only once."""

    def __init__(self, root: Path) -> None:
        self._root = f"{root}/"
        self._is_usable: dict[str, bool] = {}

    def read(self, paths: Iterable[str]) -> Iterator[tuple[str, Found]]:
        """Reads ahead, since system calls slow down the work that is done between them."""
        batch, size = [], 0
        for path in paths:
            batch.append((path, found := self._read(path)))
            size += len(found[0]) if found else 0
            if size > _AT_ONCE:
                yield from batch
                batch, size = [], 0
        yield from batch

    def _read(self, path: str) -> Found:
        folder = path.rpartition("/")[0]
        if folder not in self._is_usable:
            behind_link = any(os.path.islink(self._root + each) for each in folders_above(path))
            self._is_usable[folder] = os.name == "posix" and not behind_link
        if not self._is_usable[folder]:
            return None
        try:
            handle = os.open(self._root + path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
        except OSError:
            return None
        try:
            found = os.fstat(handle)
            mode, size = found.st_mode, found.st_size
            if not stat.S_ISREG(mode) or size > _LARGEST:
                return None
            data = os.read(handle, size + 1)
        finally:
            os.close(handle)
        return (data, EXECUTABLE if mode & stat.S_IXUSR else PLAIN) if len(data) == size else None
