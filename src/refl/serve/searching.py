"""Searching from a route. What is quick is done on the event loop, and the rest in threads."""

import logging
import threading
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from functools import partial
from typing import TypeVar, cast

from anyio import CapacityLimiter, to_thread
from starlette.applications import Starlette

from refl.api.searcher import Asker, Searcher
from refl.recall.context import Block
from refl.recall.hits import Hit
from refl.serve.service import service_of

T = TypeVar("T")

_THREADS = 8  # of their own: searches that wait for the index must not hold up other routes
_SECONDS_TO_STOP = 5  # an index that is cut off is made by the next process
_log = logging.getLogger(__name__)


class Searching:
    def __init__(self, searcher: Searcher) -> None:
        self.searcher, self._threads = searcher, CapacityLimiter(_THREADS)

    async def recall(
        self, asker: Asker, query: str, k: int = 10, episodes: bool = False, explain: bool = False
    ) -> list[Hit]:
        asked = asker, query, k, episodes, explain
        if (hits := self.searcher.recall_at_once(*asked)) is not None:
            return hits
        return await self._in_a_thread(partial(self.searcher.recall, *asked))

    async def context(
        self, asker: Asker, query: str | None = None, budget: int = 2000, skills: Sequence[str] = ()
    ) -> Block:
        asked = asker, query, budget, skills
        if (block := self.searcher.context_at_once(*asked)) is not None:
            return block
        return await self._in_a_thread(partial(self.searcher.context, *asked))

    async def _in_a_thread(self, job: Callable[[], T]) -> T:
        return await to_thread.run_sync(job, limiter=self._threads)


def searching_of(app: Starlette) -> Searching:
    return cast(Searching, app.state.searching)


@asynccontextmanager
async def lifespan(app: Starlette) -> AsyncIterator[None]:
    """The index of a large store takes a while to load, and other routes need not wait for it."""
    searcher = Searcher(service_of(app).layout)
    app.state.searching = Searching(searcher)
    preparing = threading.Thread(target=_prepare, args=[searcher], daemon=True)
    preparing.start()
    try:
        yield
    finally:
        await to_thread.run_sync(preparing.join, _SECONDS_TO_STOP)
        await to_thread.run_sync(searcher.finish_counting)


def _prepare(searcher: Searcher) -> None:
    try:
        searcher.prepare()
    except Exception as error:
        _log.warning("The index was not loaded; the next search tries again", exc_info=error)
