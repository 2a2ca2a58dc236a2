"""A worker as a process: how it is stopped."""

import os
import signal
import sys
import threading
import time
from contextlib import suppress

from refl.learn.jobs import open_queue
from refl.serve.jobs.worker import Worker
from refl.store.layout import Layout

SECONDS_TO_FINISH = 5.0
_SECONDS_TO_HAND_BACK = 2.0


def work(layout: Layout, *, until_idle: bool = False, supervised: bool = False) -> None:
    """After a first signal the job in hand may finish. A second one hands it back.

    If `supervised`, the end of the standard input means that the parent has died.
    """
    with open_queue(layout) as queue:
        worker = Worker(layout, queue)

        def stop(*_: object) -> None:
            if worker.is_stopping:
                raise KeyboardInterrupt
            worker.is_stopping = True
            timer = threading.Timer(SECONDS_TO_FINISH, _signal_self)
            timer.daemon = True
            timer.start()

        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, stop)
        if supervised:
            threading.Thread(target=_follow_parent, args=(worker,), daemon=True).start()
        with suppress(KeyboardInterrupt):
            worker.run(until_idle)
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, signal.SIG_IGN)


def _follow_parent(worker: Worker) -> None:
    while os.read(sys.stdin.fileno(), 1):
        pass
    worker.is_stopping = True
    _signal_self()
    time.sleep(_SECONDS_TO_HAND_BACK)
    os._exit(1)


def _signal_self() -> None:
    os.kill(os.getpid(), signal.SIGTERM)
