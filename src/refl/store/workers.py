"""Checking a large store's receipts on two cores.

A process pool would outlive a killed parent and keep its locks. These workers only read, and end
at their next write once the parent is gone.
"""

import gc
import os
import pickle
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import BinaryIO, NoReturn, TypeVar

T = TypeVar("T")
Batch = Sequence[str]

_WORKERS, _BATCH, _WORTH_IT = 2, 100, 5000


@contextmanager
def in_batches(job: Callable[[Batch], T], ids: Batch) -> Iterator[Iterator[T]]:
    """The job's result for each batch of ids, in order. The job must alter nothing."""
    batches = [ids[start : start + _BATCH] for start in range(0, len(ids), _BATCH)]
    pipes: list[BinaryIO | None] = [None] * _WORKERS

    def result(number: int) -> T:
        if pipe := pipes[number % _WORKERS]:
            with suppress(EOFError, pickle.UnpicklingError):
                found: T = pickle.load(pipe)
                return found
        return job(batches[number])  # what stopped a worker is raised here, if it recurs

    with ExitStack() as stack:
        for worker in range(_WORKERS if len(ids) >= _WORTH_IT and _may_fork() else 0):
            reading, writing = os.pipe()
            pipes[worker] = pipe = open(reading, "rb")  # noqa: SIM115
            with open(writing, "wb") as out, suppress(OSError):  # no process to spare: empty pipe
                if not (process := os.fork()):
                    _work(job, batches[worker::_WORKERS], out, pipes)
                stack.callback(_wait, process)
            stack.enter_context(pipe)  # closed before the wait, which ends its worker
        yield map(result, range(len(batches)))


def _may_fork() -> bool:
    """Elsewhere, or beside other threads, a forked process may hang."""
    is_safe = sys.platform == "linux" and threading.active_count() == 1
    return is_safe and len(os.sched_getaffinity(0)) > 1


def _work(
    job: Callable[[Batch], object],
    batches: list[Batch],
    out: BinaryIO,
    pipes: list[BinaryIO | None],
) -> NoReturn:
    try:
        gc.disable()  # it would copy the parent's memory, and might close its databases
        for pipe in filter(None, pipes):
            pipe.close()
        # It works ahead while the parent is busy and the pipe is full.
        os.set_blocking(out.fileno(), False)
        unsent = bytearray()
        for batch in batches:
            unsent += pickle.dumps(job(batch))
            with suppress(BlockingIOError):
                del unsent[: os.write(out.fileno(), unsent)]
        os.set_blocking(out.fileno(), True)
        out.write(unsent)
        out.flush()
    finally:
        os._exit(0)


def _wait(process: int) -> None:
    with suppress(ChildProcessError):  # the program that uses refl may collect children itself
        os.waitpid(process, 0)
