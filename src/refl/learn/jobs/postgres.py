"""The queue in PostgreSQL: procrastinate says which job is next, and keeps each user's in order.

Its SQL functions are called in the transactions that change refl's own table, so the two cannot
disagree. Its worker is not used: that ends with a lost connection, and counts it as an attempt.
A worker's sign of life is an advisory lock on the connection through which it writes, so one that
has lost its job can write nothing more.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

from refl.learn.jobs.job import Job
from refl.learn.jobs.queue import Queue, Run
from refl.store import postgres
from refl.store.layout import Layout

if TYPE_CHECKING:
    from psycopg import Connection


def _install_procrastinate(db: Connection) -> None:
    from procrastinate.schema import SchemaManager

    db.execute(SchemaManager.get_schema())


SCHEMA = postgres.Schema(
    "jobs",
    (
        _install_procrastinate,
        """
        CREATE TABLE jobs (
            number bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY, id text NOT NULL,
            owner text NOT NULL, session text NOT NULL, digest text NOT NULL,
            turns integer NOT NULL, status text NOT NULL, received text NOT NULL, finished text,
            takes integer NOT NULL DEFAULT 0, failures integer NOT NULL DEFAULT 0, error text,
            detail text, learned text, transcript text, UNIQUE (id, owner));
        CREATE INDEX ON jobs (status, number);
        CREATE INDEX ON jobs (owner, number);
        -- Without the first, finding a user's earlier jobs reads everyone's.
        CREATE INDEX ON procrastinate_jobs (lock, id);
        CREATE INDEX ON procrastinate_jobs (queueing_lock);
        """,
    ),
)
# A task's lock is its user, and its queueing lock is its job's number.
_DEFER = """
SELECT procrastinate_defer_jobs_v1(array_agg(
    ('refl', 'learn', 0, owner, number, '{}', NULL)::procrastinate_job_to_defer_v1 ORDER BY number
)) FROM jobs WHERE number = ANY(?)
"""
# A queue is nearly empty when the server takes its measure. With the plan that it makes of that,
# taking one job from a sudden 10,000 takes seconds.
_BY_INDEX = "SET LOCAL enable_seqscan = off; SET LOCAL enable_sort = off"
_FETCH = "SELECT queueing_lock::bigint FROM procrastinate_fetch_job_v2('{refl}', NULL)"
_RETRY = """
SELECT procrastinate_retry_job_v2(id, now() + make_interval(secs => ?), NULL, NULL, NULL)
FROM procrastinate_jobs WHERE queueing_lock = ?
"""
_FINISH = """
SELECT procrastinate_finish_job_v1(id, 'succeeded', true)
FROM procrastinate_jobs WHERE queueing_lock = ?
"""


class PostgresQueue(Queue):
    def __init__(self, layout: Layout) -> None:
        self._layout = layout

    def close(self) -> None:
        """The pool is the process's."""

    def wipe(self) -> None:
        """That is up to the server's vacuum."""

    @contextmanager
    def _reading(self) -> Iterator[Run]:
        with postgres.connection(self._layout, SCHEMA) as db:
            yield partial(_run, db)

    @contextmanager
    def _writing(self, durably: bool = True) -> Iterator[Run]:
        with postgres.transaction(self._layout, SCHEMA) as db:
            if not durably:
                db.execute(f"SET LOCAL synchronous_commit = off; {_BY_INDEX}")
            yield partial(_run, db)

    @contextmanager
    def _working(self) -> Iterator[ExitStack]:
        with postgres.connection(self._layout, SCHEMA), ExitStack() as held:
            yield held

    def _is_left(self, job: Job) -> bool:
        with postgres.trying(self._layout, f"job {job.number}") as is_free:
            return is_free

    def _enqueue(self, run: Run, jobs: list[Job]) -> None:
        if jobs:
            run(_DEFER, [job.number for job in jobs])

    def _claim(self, run: Run, held: ExitStack) -> int | None:
        number: int | None = run(_FETCH)[0][0]
        if number:
            held.enter_context(postgres.holding(self._layout, f"job {number}", shared=True))
        return number

    def _postpone(self, run: Run, number: int, seconds: float) -> None:
        run(_RETRY, seconds, str(number))

    def _dequeue(self, run: Run, number: int) -> None:
        run(_FINISH, str(number))


def _run(db: Connection, statement: str, *values: object) -> list[Any]:
    cursor = db.execute(statement.replace("?", "%s"), values)
    return cursor.fetchall() if cursor.rownumber is not None else []
