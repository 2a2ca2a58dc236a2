"""Running a program under limits on time, output, memory and processes."""

import os
import subprocess
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple

from refl.models.command import kill_group

MOST_PROCESSES = 256
_MOST_OUTPUT, _KEPT_OUTPUT = 10 * 2**20, 16_000  # bytes


class Limits(NamedTuple):
    seconds: int
    megabytes: int


class Ran(NamedTuple):
    status: int
    output: str  # the end of stdout and stderr together
    stopped: str | None = None  # the limit that it met

    @property
    def ok(self) -> bool:
        return self.status == 0 and not self.stopped

    @property
    def verdict(self) -> str:
        return f"stopped: {self.stopped}" if self.stopped else f"exit {self.status}"


class _Output(threading.Thread):
    def __init__(self, pipe: IO[bytes]) -> None:
        super().__init__(daemon=True)
        self._pipe, self.tail, self.size = pipe, b"", 0

    def run(self) -> None:
        with self._pipe:
            while self.size <= _MOST_OUTPUT and (data := os.read(self._pipe.fileno(), 65_536)):
                self.tail, self.size = (self.tail + data)[-_KEPT_OUTPUT:], self.size + len(data)


def run(
    command: Sequence[str], limits: Limits, env: Mapping[str, str], folder: Path, stdin: Path
) -> Ran:
    with stdin.open("rb") as given:
        process = subprocess.Popen(
            command,
            cwd=folder,
            env=env,
            stdin=given,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    assert process.stdout
    output, deadline, stopped = _Output(process.stdout), time.monotonic() + limits.seconds, None
    output.start()
    try:
        while process.poll() is None and not stopped and output.size <= _MOST_OUTPUT:
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.05)
            is_late = process.returncode is None and time.monotonic() > deadline
            stopped = f"it ran over {limits.seconds} s" if is_late else _excess(process.pid, limits)
    finally:
        kill_group(process)
        process.wait()
    output.join(2)
    if output.size > _MOST_OUTPUT:
        stopped = f"it printed over {_MOST_OUTPUT >> 20} MiB"
    return Ran(process.returncode, output.tail.decode(errors="replace"), stopped)


def _excess(top: int, limits: Limits) -> str | None:
    """`ulimit` holds for each process alone, so on Linux they are also added up."""
    family, kilobytes = [top], 0
    for pid in family:
        if len(family) > MOST_PROCESSES:
            return f"it started over {MOST_PROCESSES} processes"
        with suppress(OSError, ValueError):
            for line in Path(f"/proc/{pid}/status").read_bytes().splitlines():
                if line.startswith((b"RssAnon:", b"RssShmem:")):
                    kilobytes += int(line.split()[1])
            for task in os.listdir(f"/proc/{pid}/task"):
                family += map(int, Path(f"/proc/{pid}/task/{task}/children").read_text().split())
    return f"it used over {limits.megabytes} MB" if kilobytes > limits.megabytes * 1024 else None
