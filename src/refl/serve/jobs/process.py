"""A worker as a process: how it is stopped.

A thread follows the signals, since Python's own handler runs only once the main thread wakes,
and that may be waiting minutes for a model.
"""

import os
import select
import signal
import socket
import sys
import threading
import time
from contextlib import suppress

from refl.learn.jobs import open_queue
from refl.serve.jobs.worker import Worker
from refl.store.layout import Layout

SECONDS_TO_FINISH, SECONDS_TO_HAND_BACK = 5, 5
_SIGNALS = (signal.SIGTERM, signal.SIGINT)


def work(layout: Layout, *, until_idle: bool = False, supervised: bool = False) -> None:
    """After a first signal the job in hand may finish. A second one hands it back.

    If `supervised`, the end of the standard input means that the parent has died.
    """
    with open_queue(layout) as queue, suppress(KeyboardInterrupt):
        worker = Worker(layout, queue)
        stopper = _Stopper(worker)
        if supervised:
            threading.Thread(target=stopper.follow_parent, daemon=True).start()
        worker.run(until_idle)
    for number in _SIGNALS:
        signal.signal(number, signal.SIG_IGN)


class _Stopper:
    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self._is_due = self._has_interrupted = False
        self._heard, self._told = socket.socketpair()  # a byte for each signal
        self._told.setblocking(False)
        signal.set_wakeup_fd(self._told.fileno())
        for number in _SIGNALS:
            signal.signal(number, self._interrupt_once)
        threading.Thread(target=self._follow_signals, daemon=True).start()

    def follow_parent(self) -> None:
        while os.read(sys.stdin.fileno(), 1):
            pass
        self._told.send(bytes(_SIGNALS))

    def _follow_signals(self) -> None:
        self._heard.recv(1)
        self._worker.is_stopping = True
        select.select([self._heard], [], [], SECONDS_TO_FINISH)
        self._is_due = True
        for _ in range(10 * SECONDS_TO_HAND_BACK):
            if sys.platform != "win32":
                signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
            time.sleep(0.1)
        os._exit(1)  # the next worker finds its job

    def _interrupt_once(self, *_: object) -> None:
        if self._is_due and not self._has_interrupted:
            self._has_interrupted = True
            raise KeyboardInterrupt
