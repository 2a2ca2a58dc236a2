"""The jobs of a store. Both back ends keep the same table, and differ in who gets the next job."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple, Self

from refl.errors import Conflict
from refl.learn.jobs.job import STATUSES, Job, Learned, Status
from refl.learn.jobs.publication import Publication, is_name
from refl.recall.user_scope import UserScope
from refl.store.change import now
from refl.text import visible

BACKOFF = (5, 30, 120, 600)  # seconds before each further attempt
KEPT_DAYS = 7  # a job that is done; a failed one stays until it is retried or erased

COLUMNS = (
    "number, id, owner, session, digest, turns, status, received, finished, takes, failures, "
    "error, detail, learned"
)
_DIED = "The worker died while it was learning this session."

# Runs a statement, with `?` for its values, and gives its rows.
Run = Callable[..., list[Any]]
IsMeant = Callable[[str, str], bool]  # of a session and its user, who is "" if there is none


class Taken(NamedTuple):
    job: Job
    transcript: str


class Queue(ABC):
    """With a `scope`, a method sees that user's jobs alone."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def add(self, publications: Sequence[Publication]) -> list[Job]:
        """Durable when it returns. One that was published before gives the job that it has."""
        rows = ", ".join(["(?, ?, ?, ?, ?, ?, 'queued', ?)"] * len(publications))
        insert = f"""INSERT INTO jobs (id, owner, session, digest, turns, transcript, status,
                     received) VALUES {rows} ON CONFLICT DO NOTHING RETURNING {COLUMNS}"""
        time = now()
        values = [
            value
            for each in publications
            for value in (*_key(each), each.session, each.digest, each.turns, each.transcript, time)
        ]
        with self._writing() as run:
            new = sorted(map(job_of, run(insert, *values)), key=lambda job: job.number)
            self._enqueue(run, new)
            jobs = {(job.id, job.user): job for job in new}
            for each in publications:
                if (each.id, each.user) not in jobs:
                    (known,) = _select(run, "id = ? AND owner = ?", *_key(each))
                    jobs[each.id, each.user] = known
        return [jobs[each.id, each.user] for each in publications]

    def get(self, id: str, scope: UserScope | None = None) -> Job | None:
        """Of several users' jobs with one id, the newest."""
        if not is_name(id):
            return None
        with self._reading() as run:
            if scope:
                found = _select(run, "id = ? AND owner = ?", id, _owner(scope))
            else:
                found = _select(run, "number = (SELECT max(number) FROM jobs WHERE id = ?)", id)
        return found[0] if found else None

    def page(
        self, status: Status | None, scope: UserScope | None, after: int = 0, most: int = 100
    ) -> list[Job]:
        """In the order of publishing, from the job whose number follows `after`."""
        wanted: dict[str, object] = {"number > ?": after, "status = ?": status}
        wanted["owner = ?"] = _owner(scope) if scope else None
        given = {condition: value for condition, value in wanted.items() if value is not None}
        with self._reading() as run:
            return _select(run, " AND ".join(given), *given.values(), most=most)

    def counts(self) -> dict[Status, int]:
        with self._reading() as run:
            found = dict(run("SELECT status, count(*) FROM jobs GROUP BY status"))
        return {status: found.get(status, 0) for status in STATUSES}

    def retry(self, job: Job) -> Job:
        """Give a failed job all its attempts again."""
        update = f"""UPDATE jobs SET status = 'queued', failures = 0, error = NULL, detail = NULL,
                     finished = NULL WHERE number = ? AND status = 'failed' RETURNING {COLUMNS}"""
        with self._writing() as run:
            jobs = list(map(job_of, run(update, job.number)))
            self._enqueue(run, jobs)
        if not jobs:
            raise Conflict(f"The job {visible(job.id)} has not failed", "Ask for its status.")
        return jobs[0]

    def of_user(self, user: str) -> list[tuple[Job, str | None]]:
        """Each with its transcript, if it still has one."""
        query = f"SELECT {COLUMNS}, transcript FROM jobs WHERE owner = ? ORDER BY number"
        with self._reading() as run:
            return [(job_of(row[:-1]), row[-1]) for row in run(query, _owner(UserScope(user)))]

    def learned_before(self, job: Job) -> list[Learned]:
        """By the other jobs of its session, in order."""
        query = """SELECT learned FROM jobs WHERE owner = ? AND session = ? AND status = 'done'
                   ORDER BY number"""
        with self._reading() as run:
            return [Learned.loads(text) for (text,) in run(query, job.user or "", job.session)]

    def matching(self, is_meant: IsMeant) -> list[int]:
        with self._reading() as run:
            rows = run("SELECT number, session, owner FROM jobs")
        return [number for number, session, owner in rows if is_meant(session, owner)]

    def erase(self, is_meant: IsMeant) -> int:
        """Call it with `learn_lock`, under which a worker looks whether its job is still there."""
        if numbers := self.matching(is_meant):
            with self._writing() as run:
                for number in numbers:
                    self._dequeue(run, number)
                    run("DELETE FROM jobs WHERE number = ?", number)
            self.wipe()
        return len(numbers)

    def copy_to(self, other: "Queue") -> int:
        """With no worker running. It can be repeated, and gives the number of jobs."""
        names = f"{COLUMNS.removeprefix('number, ')}, transcript"
        insert = f"""INSERT INTO jobs ({names}) VALUES ({", ".join("?" * len(names.split()))})
                     ON CONFLICT DO NOTHING RETURNING {COLUMNS}"""
        status = "CASE status WHEN 'running' THEN 'queued' ELSE status END"
        query = f"""SELECT number, {names.replace("status", status)} FROM jobs
                    WHERE number > ? ORDER BY number LIMIT 100"""
        copied = last = 0
        with self._reading() as read:
            while rows := read(query, last):
                with other._writing() as run:
                    jobs = [job_of(new) for row in rows for new in run(insert, *row[1:])]
                    other._enqueue(run, [job for job in jobs if job.status == "queued"])
                copied, last = copied + len(rows), rows[-1][0]
        return copied

    def trim(self) -> None:
        """A session that is published after its job has gone is known by `learn`'s bookmarks."""
        before = (datetime.now(UTC) - timedelta(KEPT_DAYS)).strftime("%Y-%m-%dT%H:%M:%S")
        with self._writing(durably=False) as run:
            run("DELETE FROM jobs WHERE status = 'done' AND finished < ?", before)

    @contextmanager
    def take(self) -> Iterator[Taken | None]:
        """The next job that is due, and whose user has no earlier one unfinished.

        It is this worker's until the block ends. If it was not settled by then, `recover` takes
        the worker for dead.
        """
        update = f"""UPDATE jobs SET status = 'running', takes = takes + 1 WHERE number = ?
                     RETURNING {COLUMNS}, transcript"""
        with self._working() as held:
            with self._writing(durably=False) as run:
                number = self._claim(run, held)
                rows = run(update, number) if number else []
            yield Taken(job_of(rows[0][:-1]), rows[0][-1]) if rows else None

    def is_held(self, job: Job) -> bool:
        """Whether a job that was taken has been neither erased nor settled since."""
        held = "number = ? AND takes = ? AND status = 'running'"
        with self._reading() as run:
            return bool(_select(run, held, job.number, job.takes))

    def finish(self, job: Job, learned: Learned) -> None:
        self._settle(job, "done", learned=learned.dumps(), transcript=None)

    def fail(self, job: Job, error: str, detail: str | None = None) -> None:
        """It is tried again later, unless that was its last attempt."""
        is_last = job.failures >= len(BACKOFF)
        self._settle(
            job,
            "failed" if is_last else "queued",
            0 if is_last else BACKOFF[job.failures],
            error=error,
            detail=detail,
            failures=job.failures + 1,
        )

    def hand_back(self, job: Job, why: str | None = None, seconds: float = 0) -> None:
        """For what is not the job's fault, so no attempt is used up."""
        self._settle(job, "queued", seconds, error=why)

    def recover(self) -> list[Job]:
        """Count a failure for each job whose worker has died, and give those jobs."""
        with self._working():
            with self._reading() as run:
                running = _select(run, "status = 'running'")
            for job in (left := [job for job in running if self._is_left(job)]):
                self.fail(job, _DIED)
        return left

    def _settle(self, job: Job, status: Status, delay: float = 0, **fields: object) -> None:
        """Nothing happens to a job that was erased, or that another worker has by now."""
        finished = None if status == "queued" else now()
        fields = {"status": status, "finished": finished, "error": None, "detail": None} | fields
        update = f"""UPDATE jobs SET {", ".join(f"{name} = ?" for name in fields)}
                     WHERE number = ? AND takes = ? AND status = 'running' RETURNING number"""
        # If a power cut loses this, the job runs again, which adds nothing.
        with self._writing(durably=False) as run:
            if not run(update, *fields.values(), job.number, job.takes):
                return
            if status == "queued":
                self._postpone(run, job.number, delay)
            else:
                self._dequeue(run, job.number)

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def wipe(self) -> None:
        """Overwrite what is left of dropped transcripts, as far as the back end can."""

    @abstractmethod
    def _reading(self) -> AbstractContextManager[Run]: ...

    @abstractmethod
    def _writing(self, durably: bool = True) -> AbstractContextManager[Run]:
        """A transaction."""

    @abstractmethod
    def _working(self) -> AbstractContextManager[ExitStack]:
        """While it lasts, and no longer than the process, a job that is claimed is not left."""

    @abstractmethod
    def _is_left(self, job: Job) -> bool: ...

    @abstractmethod
    def _enqueue(self, run: Run, jobs: list[Job]) -> None: ...

    @abstractmethod
    def _claim(self, run: Run, held: ExitStack) -> int | None:
        """The number of the next job. `held` is what `_working` gave."""

    @abstractmethod
    def _postpone(self, run: Run, number: int, seconds: float) -> None: ...

    @abstractmethod
    def _dequeue(self, run: Run, number: int) -> None: ...


def _key(publication: Publication) -> tuple[str, str]:
    return publication.id, publication.user or ""


def job_of(row: Sequence[Any]) -> Job:
    number, id, owner, *rest, learned = row
    fields: list[Any] = [
        number,
        id,
        owner or None,
        *rest,
        Learned.loads(learned) if learned else None,
    ]
    return Job(*fields)


def _owner(scope: UserScope) -> str:
    """A name that cannot publish has no jobs, and PostgreSQL would refuse to look for it."""
    return (scope.user if is_name(scope.user) else " ") if scope.user else ""


def _select(run: Run, condition: str, *values: object, most: int | None = None) -> list[Job]:
    limit = "" if most is None else f"LIMIT {most:d}"
    query = f"SELECT {COLUMNS} FROM jobs WHERE {condition} ORDER BY number {limit}"
    return list(map(job_of, run(query, *values)))
