"""Publishing from the event loop. Requests that arrive together share one write to the disk."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import cast

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool

from refl.errors import Conflict
from refl.learn.jobs.job import Job
from refl.learn.jobs.publication import ActingFor, Publication, publication_of
from refl.learn.jobs.queue import Queue
from refl.recall.user_scope import UserScope
from refl.text import visible

_MOST_AT_ONCE, _MOST_CHARACTERS = 64, 20_000_000
_SHORT_BODY = 4000  # bytes; checking a longer one would hold up the other requests
_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.02, 0.25


class Publisher:
    def __init__(self, queue: Queue, stopping: asyncio.Event) -> None:
        self.queue, self._stopping = queue, stopping
        self._waiting: list[tuple[Publication, asyncio.Future[Job]]] = []
        self._writing: asyncio.Task[None] | None = None
        # Its own, so that slow requests cannot keep it from getting one.
        self._thread = ThreadPoolExecutor(1, "publisher")

    async def publish(
        self,
        data: object,
        *,
        size: int,
        acting_for: ActingFor,
        id: str | None = None,
        continues: bool = False,
    ) -> Job:
        """Returns once it is durable. `size` is the body's; the rest is as in `publication_of`."""
        check = partial(publication_of, data, acting_for, id=id, continues=continues)
        publication = check() if size <= _SHORT_BODY else await run_in_threadpool(check)
        written: asyncio.Future[Job] = asyncio.get_running_loop().create_future()
        self._waiting.append((publication, written))
        if not self._writing or self._writing.done():
            self._writing = asyncio.create_task(self._write_all())
        job = await written
        if job.digest != publication.digest:
            raise Conflict(
                f"The id {visible(job.id)} was already used, for other messages",
                "Give each request its own id, and repeat one only to retry.",
            )
        return job

    async def finished(self, job: Job, seconds: float) -> Job | None:
        """The job once it is done or failed, or as it is after that long. None if it was erased."""
        end, pause = time.monotonic() + seconds, _SHORTEST_PAUSE
        while not job.is_finished and (left := end - time.monotonic()) > 0:
            if self._stopping.is_set():
                break
            await asyncio.sleep(min(pause, left))
            pause = min(pause * 1.5, _LONGEST_PAUSE)
            if not (now := await run_in_threadpool(self.queue.get, job.id, UserScope(job.user))):
                return None
            job = now
        return job

    async def close(self) -> None:
        if self._writing:
            await self._writing
        self._thread.shutdown()
        self.queue.close()

    async def _write_all(self) -> None:
        loop = asyncio.get_running_loop()
        while batch := self._next_batch():
            writing = loop.run_in_executor(self._thread, self.queue.add, [p for p, _ in batch])
            await asyncio.wait([writing])
            error = writing.exception()
            for place, (_, written) in enumerate(batch):
                if written.cancelled():
                    continue
                if error:
                    written.set_exception(error)
                else:
                    written.set_result(writing.result()[place])

    def _next_batch(self) -> list[tuple[Publication, asyncio.Future[Job]]]:
        count = characters = 0
        for publication, _ in self._waiting[:_MOST_AT_ONCE]:
            count, characters = count + 1, characters + len(publication.transcript)
            if characters > _MOST_CHARACTERS:
                break
        batch, self._waiting = self._waiting[:count], self._waiting[count:]
        return batch


def publisher_of(app: Starlette) -> Publisher:
    return cast(Publisher, app.state.publisher)
