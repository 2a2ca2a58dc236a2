"""Key presses from a terminal, told apart from pasted text."""

import os
import re
import select
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

import typer

RESIZED, CLOSED = "resized", "closed"
_NAMES = {
    **dict.fromkeys(("\x1b[A", "\x1bOA", "\xe0H"), "up"),
    **dict.fromkeys(("\x1b[B", "\x1bOB", "\xe0P"), "down"),
    **dict.fromkeys(("\x1b[C", "\x1bOC", "\xe0M", "\x06"), "right"),
    **dict.fromkeys(("\x1b[D", "\x1bOD", "\xe0K", "\x02"), "left"),
    **dict.fromkeys(("\x1b[1;5C", "\x1b[1;3C", "\x1bf"), "word-right"),
    **dict.fromkeys(("\x1b[1;5D", "\x1b[1;3D", "\x1bb"), "word-left"),
    **dict.fromkeys(("\x1b[5~", "\xe0I"), "page-up"),
    **dict.fromkeys(("\x1b[6~", "\xe0Q"), "page-down"),
    **dict.fromkeys(("\x1b[H", "\x1b[1~", "\x1bOH", "\xe0G", "\x01"), "home"),
    **dict.fromkeys(("\x1b[F", "\x1b[4~", "\x1bOF", "\xe0O", "\x05"), "end"),
    **dict.fromkeys(("\x1b[3~", "\xe0S"), "delete"),
    **dict.fromkeys(("\x7f", "\x08"), "backspace"),
    **dict.fromkeys(("\x17", "\x1b\x7f"), "delete-word"),
    **dict.fromkeys(("\n", "\r", "\r\n"), "enter"),
    "\x15": "delete-to-home",
    "\x0b": "delete-to-end",
    "\x1b": "escape",
    "\x04": CLOSED,
}
_COMMANDS = {"k": "up", "j": "down", "b": "page-up", "f": "page-down", "g": "home", "G": "end"}
_COMMANDS |= {" ": "space", CLOSED: "q"}
_MOVES = {"up", "down", "page-up", "page-down", "home", "end"}
_KEY = re.compile(r"\x1b[\[O][\d;]*[A-Za-z~]|\x1b[bf\x7f]|\r\n|.", re.S)
_PASTE_START, _PASTE_END = b"\x1b[200~", b"\x1b[201~"
_QUIET_SECONDS = 0.01  # less than lies between two keys, and more than between parts of a paste


@contextmanager
def single_keys() -> Iterator[None]:
    """No echo, no waiting for Enter, and pastes marked. Keys pressed before this are dropped."""
    if sys.platform == "win32":
        yield
        return
    import termios
    import tty

    saved = termios.tcgetattr(sys.stdin)
    tty.setcbreak(sys.stdin)
    print("\x1b[?2004h", end="", flush=True)
    try:
        yield
    finally:
        print("\x1b[?2004l", end="", flush=True)
        termios.tcsetattr(sys.stdin, termios.TCSADRAIN, saved)


def read_keys() -> list[str]:
    """Wait for commands. Several at once may only move and mark: a paste must never decide."""
    keys, is_marked_paste = _read()
    keys = [_COMMANDS.get(key, key) for key in keys]
    if is_marked_paste:
        return []
    if len(keys) == 1 or _MOVES.issuperset(key for key in keys if key != "space"):
        return keys
    return [key for key in keys if key in _MOVES]


def read_typing() -> list[str]:
    """Wait for characters, and keys by name. Only an Enter that comes alone is one."""
    keys, is_marked_paste = _read()
    if len(keys) == 1 and not is_marked_paste:
        return keys
    keys = [" " if key in ("enter", "\t") else key for key in keys]
    return [key for key in keys if len(key) == 1 or not is_marked_paste]


def _read() -> tuple[list[str], bool]:
    """The keys that arrive together, and whether the terminal says that they were pasted."""
    if sys.platform == "win32":
        return _read_on_windows(), False
    if not _wait():
        return [RESIZED], False
    data = more = os.read(sys.stdin.fileno(), 4096)
    while more and (_is_in_paste(data) or _is_more_coming(data)):
        data += (more := os.read(sys.stdin.fileno(), 4096))
    typed = data.replace(_PASTE_START, b"").replace(_PASTE_END, b"")
    keys = [_NAMES.get(key, key) for key in _KEY.findall(typed.decode(errors="replace"))]
    return keys if data else [CLOSED], typed != data


def _is_in_paste(data: bytes) -> bool:
    return data.rfind(_PASTE_START) > data.rfind(_PASTE_END)


def _is_more_coming(data: bytes) -> bool:
    """An arrow that is held down must show at once."""
    is_move = _NAMES.get(data.decode(errors="replace")) in _MOVES
    return not is_move and bool(select.select([sys.stdin], [], [], _QUIET_SECONDS)[0])


def _wait() -> bool:
    """True when there is input, False when the window changes its size."""
    wake, wake_writer = os.pipe()
    previous = signal.signal(signal.SIGWINCH, lambda *_: os.write(wake_writer, b"."))
    try:
        return wake not in select.select([sys.stdin, wake], [], [])[0]
    finally:
        signal.signal(signal.SIGWINCH, previous)
        os.close(wake)
        os.close(wake_writer)


def _read_on_windows() -> list[str]:
    kbhit = import_module("msvcrt").kbhit
    keys = [typer.getchar()]
    while kbhit():
        keys.append(typer.getchar())
    return [_NAMES.get(key, key) for key in keys]
