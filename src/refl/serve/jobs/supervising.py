"""The workers of `refl serve`. Each is a process, since learning would hold the API's GIL."""

import asyncio
import logging
import os
import sys
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from refl.serve.jobs.process import SECONDS_TO_FINISH, SECONDS_TO_HAND_BACK
from refl.serve.log import shows_text
from refl.store.layout import Layout

_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.5, 30.0

log = logging.getLogger("refl.serve.worker")


@asynccontextmanager
async def supervising(layout: Layout, workers: int) -> AsyncIterator[None]:
    tasks = [asyncio.create_task(_keep_running(layout)) for _ in range(workers)]
    try:
        yield
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def _keep_running(layout: Layout) -> None:
    pause = _SHORTEST_PAUSE
    while True:
        started = time.monotonic()
        try:
            ending = f"ended with the code {await _run_one(layout)}"
        except OSError as error:
            ending = f"could not be started: {error.strerror}"
        has_lasted = time.monotonic() - started > _LONGEST_PAUSE
        pause = _SHORTEST_PAUSE if has_lasted else min(2 * pause, _LONGEST_PAUSE)
        log.error("A worker %s. The next starts in %g s.", ending, pause)
        await asyncio.sleep(pause)


async def _run_one(layout: Layout) -> int:
    child = await asyncio.create_subprocess_exec(
        # With -P, no file in the current folder is taken for a module.
        *(sys.executable, "-P", "-m", "refl", "worker", "--supervised"),
        f"--store={layout.root}",
        *(["--log-text"] if shows_text() else []),
        env=os.environ | {"REFL_DATABASE": layout.database or ""},  # arguments are public
        stdin=asyncio.subprocess.PIPE,  # which ends with this process, however that ends
        stdout=asyncio.subprocess.DEVNULL,
        start_new_session=True,  # Ctrl-C is for the server, which then stops its workers
    )
    try:
        return await child.wait()
    except asyncio.CancelledError:
        with suppress(ProcessLookupError):
            child.terminate()
            try:
                await asyncio.wait_for(child.wait(), SECONDS_TO_FINISH + SECONDS_TO_HAND_BACK)
            except TimeoutError:
                child.kill()
                await child.wait()
        raise
