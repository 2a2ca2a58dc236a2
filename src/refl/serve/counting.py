"""While the service runs, counts of use reach the database in batches, and no request waits."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI

from refl.recall.postgres import waiting_counts
from refl.serve.guard import router_for


@asynccontextmanager
async def _buffering(_: FastAPI) -> AsyncIterator[None]:
    with waiting_counts.buffered():
        yield


router = router_for("anyone", lifespan=_buffering)
