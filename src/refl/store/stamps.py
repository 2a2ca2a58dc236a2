"""Telling from `stat` alone that a file, or a folder's list of names, is as it was."""

import os
import time

# Stands for a stamp too fresh to trust: a second change in the same clock tick would not alter it.
UNSETTLED = "?"
_COARSEST_TICK = 2_000_000_000  # nanoseconds, on FAT


def stamp_of(path: str) -> str:
    """The change time, which unlike the modification time no tool can set back."""
    changed = os.lstat(path).st_ctime_ns
    return str(changed) if changed < time.time_ns() - _COARSEST_TICK else UNSETTLED


def stamps_in(folder: str) -> list[tuple[str, int | str]]:
    """The name and stamp of everything in a folder."""
    settled = time.time_ns() - _COARSEST_TICK
    if os.stat not in os.supports_dir_fd:  # Windows
        return [(name, UNSETTLED) for name in sorted(os.listdir(folder))]
    handle = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)  # spares resolving the path each time
    stamps: list[tuple[str, int | str]] = []
    try:
        for name in sorted(os.listdir(handle)):
            try:
                changed = os.lstat(name, dir_fd=handle).st_ctime_ns
            except FileNotFoundError:
                changed = settled  # git is removing it just now
            stamps.append((name, changed if changed < settled else UNSETTLED))
    finally:
        os.close(handle)
    return stamps
