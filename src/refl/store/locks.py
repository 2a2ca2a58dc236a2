"""Kernel locks: a plain `flock` on a file that is never deleted, as some hosts expect.

filelock would not do: a hook cannot wait for its import, and must hand its lock to a child.
"""

import math
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from refl.errors import Failed
from refl.notices import notify


def try_lock(file: Path) -> int | None:
    """A descriptor that holds the lock until it is closed. None if another process has it."""
    file.parent.mkdir(parents=True, exist_ok=True)
    handle = os.open(file, os.O_RDWR | os.O_CREAT | getattr(os, "O_NOFOLLOW", 0), 0o666)
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(handle, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if os.fstat(handle).st_nlink == 0:  # some versions of filelock delete it on release
                raise BlockingIOError
    except OSError as error:
        os.close(handle)
        if isinstance(error, BlockingIOError | PermissionError):
            return None
        raise
    return handle


@contextmanager
def holding(file: Path, seconds: float = 20, busy: str | None = None) -> Iterator[None]:
    """`busy` is what to say when the time runs out. With no limit, it is said while waiting."""
    busy = busy or f"Another program is holding {file}"
    start, has_told = time.monotonic(), False
    while (handle := try_lock(file)) is None:
        waited = time.monotonic() - start
        if waited > seconds:
            raise Failed(busy, "Let it end, then try again.")
        if seconds == math.inf and waited > 2 and not has_told:
            notify(f"{busy}. Waiting for it to finish.")
            has_told = True
        time.sleep(0.02)
    try:
        yield
    finally:
        os.close(handle)
