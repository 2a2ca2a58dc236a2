"""Telling in a few microseconds whether git has moved."""

import os
from pathlib import Path

from refl.store.repository import common_dir, require_repository

_LONGEST_REF = 4096  # bytes


class Head:
    """An approval, an undo, a purge, a pull and a switch all end by changing one of these files."""

    def __init__(self, root: Path) -> None:
        git_dir = require_repository(root)[1]
        self._own, self._common = os.fsencode(git_dir), os.fsencode(common_dir(git_dir))

    def stamp(self) -> tuple[object, ...]:
        head = _read(self._own + b"/HEAD")
        tip = _read(self._common + b"/" + head.removeprefix(b"ref:").strip())
        if tip:
            return head, tip
        # A detached HEAD, a packed ref, or a repository that keeps its refs in tables.
        tables = (_read(each + b"/reftable/tables.list") for each in (self._own, self._common))
        return head, *tables, _identity(self._common + b"/packed-refs")


def _read(path: bytes) -> bytes:
    """By content, since two changes within a tick of the clock have the same times."""
    try:
        file = os.open(path, os.O_RDONLY)
    except (FileNotFoundError, NotADirectoryError):
        return b""
    try:
        return os.read(file, _LONGEST_REF)
    finally:
        os.close(file)


def _identity(path: bytes) -> tuple[int, int] | None:
    try:
        found = os.stat(path)
    except FileNotFoundError:
        return None
    return found.st_ino, found.st_ctime_ns
