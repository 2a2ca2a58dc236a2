"""Learning published sessions, one at a time, until told to stop."""

import logging
import math
import sqlite3
import time

from refl.errors import ReflError, Unavailable
from refl.learn.jobs.job import Job
from refl.learn.jobs.learning import ModelFailed, NotYet, learn_job
from refl.learn.jobs.queue import Queue, Taken
from refl.store.layout import Layout
from refl.text import one_line, visible

# After an outage, workers that lived through it have this long to hand their jobs back.
SECONDS_BETWEEN_RECOVERIES = 3.0
_SECONDS_BETWEEN_TRIMS = 3600
_SHORTEST_PAUSE, _LONGEST_PAUSE, _OUTAGE_PAUSE = 0.01, 0.2, 0.5
_IDLE_SECONDS_BEFORE_WIPING = 1  # since that holds up publishing for a moment
_LONGEST_ERROR = 1000

log = logging.getLogger("refl.serve.worker")


class Worker:
    def __init__(self, layout: Layout, queue: Queue) -> None:
        self._layout, self._queue = layout, queue
        self.is_stopping = False
        self._unsettled: Job | None = None
        self._is_cut_off = False
        self._recovered_at, self._trimmed_at = time.monotonic(), -math.inf
        self._wipe_at = 0.0  # an earlier worker may have left something

    def run(self, until_idle: bool = False) -> None:
        """Set `is_stopping` to end after the job in hand. An interrupt hands that job back."""
        pause = _SHORTEST_PAUSE
        try:
            while not self.is_stopping:
                if self.step():
                    pause = _SHORTEST_PAUSE
                elif until_idle and not self._is_cut_off and not self._queue.counts()["running"]:
                    return
                else:
                    time.sleep(_OUTAGE_PAUSE if self._is_cut_off else pause)
                    pause = min(2 * pause, _LONGEST_PAUSE)
        finally:
            self._hand_back_or_say_why_not()

    def step(self) -> bool:
        """Whether there was a job to do. It waits out no outage."""
        try:
            self._hand_back()
            with self._queue.take() as taken:
                self._note_contact()
                if taken:
                    self._work_on(taken)
            self._tidy(is_idle=not taken)
        except Unavailable as error:
            if not self._is_cut_off:
                log.warning("%s. Waiting for it.", error.problem)
            self._is_cut_off = True
            return False
        return bool(taken)

    def _work_on(self, taken: Taken) -> None:
        job = self._unsettled = taken.job
        try:
            learn_job(self._layout, self._queue, taken)
            self._wipe_at = time.monotonic() + _IDLE_SECONDS_BEFORE_WIPING
        except Unavailable:
            raise
        except NotYet as wait:
            log.warning("Job %d waits. %s", job.number, wait)
            self._queue.hand_back(job, str(wait), wait.seconds)
        except Exception as error:  # whatever one session does, the next must still be learned
            attempt = job.failures + 1
            log.error("Job %d failed, at attempt %d.", job.number, attempt, exc_info=True)
            self._queue.fail(job, _cause(error), _detail(error))
        self._unsettled = None

    def _note_contact(self) -> None:
        if self._is_cut_off:
            log.info("The database is back.")
            self._is_cut_off, self._recovered_at = False, time.monotonic()

    def _tidy(self, is_idle: bool) -> None:
        if time.monotonic() - self._recovered_at >= SECONDS_BETWEEN_RECOVERIES:
            for job in self._queue.recover():
                log.warning("The worker that had job %d has died.", job.number)
            self._recovered_at = time.monotonic()
        if time.monotonic() - self._trimmed_at >= _SECONDS_BETWEEN_TRIMS:
            self._queue.trim()
            self._trimmed_at = time.monotonic()
        if is_idle and time.monotonic() >= self._wipe_at:
            self._queue.wipe()
            self._wipe_at = math.inf

    def _hand_back(self) -> None:
        if self._unsettled:
            self._queue.hand_back(self._unsettled)
            self._unsettled = None

    def _hand_back_or_say_why_not(self) -> None:
        try:
            self._hand_back()
        except Unavailable as error:
            log.warning("%s. Another worker will take this one's job.", error.problem)


def _cause(error: Exception) -> str:
    if isinstance(error, ModelFailed):
        return "The store's model failed."
    if isinstance(error, ReflError | OSError | sqlite3.Error):
        return "The store could not be used."
    return f"refl has a bug ({type(error).__name__})."


def _detail(error: Exception) -> str:
    """A bug's message may hold anything, even another user's words."""
    if isinstance(error, ReflError | OSError | sqlite3.Error):
        return visible(one_line(str(error), _LONGEST_ERROR))
    return "The worker's log says where."
