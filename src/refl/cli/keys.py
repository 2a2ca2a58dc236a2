"""Single key presses from a terminal."""

import os
import re
import select
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import typer

RESIZED = "resized"
_NAMES = {
    **dict.fromkeys(("\x1b[A", "\x1bOA", "\xe0H", "k"), "up"),
    **dict.fromkeys(("\x1b[B", "\x1bOB", "\xe0P", "j", "\n", "\r"), "down"),
    **dict.fromkeys(("\x1b[5~", "\xe0I", "b"), "page-up"),
    **dict.fromkeys(("\x1b[6~", "\xe0Q", " "), "page-down"),
    **dict.fromkeys(("\x1b[H", "\x1b[1~", "\x1bOH", "g"), "top"),
    **dict.fromkeys(("\x1b[F", "\x1b[4~", "\x1bOF", "G"), "bottom"),
    **dict.fromkeys(("", "\x04"), "q"),
}
_KEY = re.compile(r"\x1b[\[O][\d;]*[A-Za-z~]|.", re.S)


@contextmanager
def single_keys() -> Iterator[None]:
    """No echo and no waiting for Enter. Keys pressed before this are dropped."""
    if sys.platform == "win32":
        yield
        return
    import termios
    import tty

    saved = termios.tcgetattr(sys.stdin)
    tty.setcbreak(sys.stdin)
    try:
        yield
    finally:
        termios.tcsetattr(sys.stdin, termios.TCSADRAIN, saved)


def read_keys() -> list[str]:
    """Wait for input. A burst may only scroll: pasted text must never approve anything."""
    if sys.platform == "win32":
        key = typer.getchar()
        return [_NAMES.get(key, key)]
    wake, wake_writer = os.pipe()
    previous = signal.signal(signal.SIGWINCH, lambda *_: os.write(wake_writer, b"."))
    try:
        if wake in select.select([sys.stdin, wake], [], [])[0]:
            return [RESIZED]
    finally:
        signal.signal(signal.SIGWINCH, previous)
        os.close(wake)
        os.close(wake_writer)
    typed = os.read(sys.stdin.fileno(), 4096).decode(errors="replace")
    keys = _KEY.findall(typed.rstrip("\r\n") or typed) or [""]
    return [_NAMES.get(key, key) for key in keys if len(keys) == 1 or key in _NAMES]
