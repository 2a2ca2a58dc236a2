"""While the service runs, counts of use reach the database in batches, and no request waits."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI

from refl.errors import ReflError
from refl.recall.postgres import waiting_counts
from refl.serve.guard import router_for
from refl.serve.log import described


def _log_loss(lost: int, error: ReflError) -> None:
    logging.getLogger(__name__).warning("%d counts of use were lost. %s", lost, described(error))


@asynccontextmanager
async def _buffering(_: FastAPI) -> AsyncIterator[None]:
    with waiting_counts.buffered(_log_loss):
        yield


router = router_for("anyone", lifespan=_buffering)
