"""Sessions that were published to the service, on their way to being learned."""

import json
from typing import Any

from refl.learn.jobs.embedded import EmbeddedQueue
from refl.learn.jobs.postgres import PostgresQueue
from refl.learn.jobs.queue import Queue
from refl.store.layout import Layout


def open_queue(layout: Layout) -> Queue:
    """It may be shared between threads. Close it, or use it in `with`."""
    return PostgresQueue(layout) if layout.database else EmbeddedQueue(layout)


def export(layout: Layout, user: str) -> list[dict[str, Any]]:
    """A user's jobs, with the transcripts of those that are not yet learned."""
    with open_queue(layout) as queue:
        return [
            job.to_json() | {"transcript": json.loads(transcript) if transcript else None}
            for job, transcript in queue.of_user(user)
        ]
