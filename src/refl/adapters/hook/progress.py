"""What a session has done, as far as rules ask: what ran since its last edit, and what was stopped.

It is a log of ids and hashes, with no text. Hooks run side by side, so each only appends lines.
"""

import time
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from refl.adapters.hook.call import HookCall
from refl.store.files import sha256
from refl.store.layout import live_sessions

_KEPT = 7 * 86_400  # seconds after a session's last line


class Progress:
    def __init__(self, call: HookCall, top: str) -> None:
        self._file = session_file(call, "log")
        self._top, self._agent = _key(top), _key(call.event.agent)
        self._ran: Counter[str] = Counter()
        self._stops: Counter[str] = Counter()
        self._has_session = bool(call.event.session)
        self.error: OSError | None = None  # why the log cannot be kept
        with suppress(OSError):
            for line in self._file.read_text("ascii", "replace").splitlines():
                self._apply(*line.split()[:3])

    def can_be_kept(self) -> bool:
        self._append("")
        return self._has_session and not self.error

    @property
    def has_runs(self) -> bool:
        return bool(+self._ran)

    def has_run(self, pattern: str) -> bool:
        return self._ran[_key(pattern)] > 0

    def stops_running(self, id: str) -> int:
        """Since the last command or edit of this agent that went through."""
        return self._stops[id]

    def ran(self, patterns: Iterable[str]) -> None:
        self._note("ran", self._top, map(_key, patterns))

    def failed(self, patterns: Iterable[str]) -> None:
        """Takes back what `ran` noted before the call."""
        self._note("failed", self._top, map(_key, filter(self.has_run, patterns)))

    def edited(self) -> None:
        self._note("edited", self._top, ["-"] if self.has_runs else [])

    def stopped(self, ids: Iterable[str]) -> None:
        self._note("stopped", self._agent, ids)

    def went_through(self) -> None:
        self._note("through", self._agent, ["-"] if self._stops else [])

    def _note(self, what: str, where: str, keys: Iterable[str]) -> None:
        if keys := list(keys):
            self._append("".join(f"\n{what} {where} {key}" for key in keys))
        for key in keys:
            self._apply(what, where, key)

    def _apply(self, what: str = "", where: str = "", key: str = "") -> None:
        """A subagent shares its session's files, but is stuck by itself."""
        if (what, where) == ("ran", self._top):
            self._ran[key] += 1
        elif (what, where) == ("failed", self._top) and self._ran[key]:
            self._ran[key] -= 1
        elif (what, where) == ("edited", self._top):
            self._ran.clear()
        elif (what, where) == ("stopped", self._agent):
            self._stops[key] += 1
        elif (what, where) == ("through", self._agent):
            self._stops.clear()

    def _append(self, lines: str) -> None:
        if not self._has_session:
            return
        try:
            self._file.parent.mkdir(0o700, parents=True, exist_ok=True)
            with open(self._file, "ab", buffering=0) as log:
                log.write(lines.encode())
        except OSError as error:
            self.error = error


def session_file(call: HookCall, suffix: str) -> Path:
    """By a hash, since a host may call a session anything."""
    whose = call.host.name, call.event.session, call.user
    return live_sessions() / f"{_key(repr(whose))}.{suffix}"


def forget_old_sessions() -> None:
    for file in live_sessions().glob("*"):
        with suppress(OSError):  # another session is starting too
            if file.stat().st_mtime < time.time() - _KEPT:
                file.unlink()


def _key(text: str) -> str:
    return sha256(text.encode(errors="backslashreplace"))[:16]
