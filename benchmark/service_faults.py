"""Sessions are published while processes are killed and PostgreSQL restarts. None may be lost.

Each session teaches one lesson, with a marker of its own. Two API processes and two workers run
with separate local state, and a reviewer approves meanwhile. It needs the extra `serve`, and
PostgreSQL's programs with pgvector on PATH.
"""

import argparse
import hashlib
import json
import os
import random
import re
import signal
import subprocess
import sys
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from http.client import HTTPConnection, HTTPException
from itertools import cycle
from pathlib import Path
from typing import Any, NamedTuple

from refl import Store
from refl.errors import Unavailable
from refl.learn.jobs import open_queue
from refl.recall import episodes, events
from refl.serve.keys import Keys
from stores import compile_refl, scratch_folder
from timing import print_machine

sys.path.append(str(Path(__file__).parents[1] / "tests/helpers"))
from postgres import Server

LESSONS = (
    "Always put the reference {} at the top of my invoices.",
    "Never send my parcels with the carrier {}.",
    "From now on, copy the desk {} on every refund email.",
    "Always sign off your replies with the word {}.",
    "Never suggest the plan {} to me.",
    "Always book my returns through the depot {}.",
    "Never charge the account {} for shipping.",
    "From now on, quote prices from the catalogue {}.",
    "Always label urgent tickets with the tag {}.",
    "Never attach the brochure {} to a receipt.",
)
EVERY_TOPIC = "invoices parcels refund replies plan returns shipping prices tickets brochure"
MARKER = re.compile(r"zq[a-z]{10}")
FAULTS = ("API killed", "worker killed", "restart", "API killed", "worker killed", "crash")
CLIENTS, BATCH = 8, 25
SECONDS_TO_READ_A_BATCH, STALLED_SECONDS = 3, 180


class Session(NamedTuple):
    user: str
    number: int

    @property
    def id(self) -> str:
        return f"chat-{self.number}"  # every user has the same ones

    @property
    def marker(self) -> str:
        return "zq" + "".join(chr(97 + byte % 26) for byte in _digest(self)[:10])

    @property
    def said(self) -> list[str]:
        lesson = LESSONS[self.number].format(self.marker)
        return ["Where is my order?", "It arrives tomorrow.", lesson, "Understood."]

    def body(self, turns: int = 4) -> dict[str, Any]:
        pairs = zip(cycle(("user", "assistant")), self.said[:turns])
        messages = [{"role": role, "content": text} for role, text in pairs]
        return {"user_id": self.user, "session_id": self.id, "messages": messages}


def _digest(session: Session) -> bytes:
    return hashlib.sha256(repr(tuple(session)).encode()).digest()


class Process:
    """An API process or a worker, which is started again when it is killed."""

    def __init__(self, folder: Path, name: str, *arguments: object) -> None:
        self._command = [sys.executable, "-m", "refl", *map(str, arguments)]
        self._state, self.log = folder / f"state-{name}", folder / f"{name}.log"
        self.port: int | None = None
        self._start()

    def _start(self) -> None:
        with self.log.open("a") as log:
            self.child = subprocess.Popen(
                self._command,
                env=os.environ | {"REFL_STATE_DIR": str(self._state)},
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        if "serve" in self._command:
            found = re.search(r":(\d+)$", self.child.stdout.readline().strip())
            assert found, self.log.read_text()[-2000:]
            self.port = int(found[1])

    def kill_and_start(self) -> None:
        self.port = None
        assert self.stop(signal.SIGKILL) == -signal.SIGKILL, self.log.read_text()[-2000:]
        self._start()

    def stop(self, how: int = signal.SIGTERM) -> int:
        self.child.send_signal(how)
        self.child.communicate()
        return self.child.returncode


class Clients:
    """They try any API process, again and again, as an application behind a balancer would."""

    def __init__(self, apis: list[Process]) -> None:
        self._apis, self.retries = apis, 0
        self.is_over = threading.Event()

    def ask(self, key: str, path: str, body: object = None) -> Any:
        give_up = time.monotonic() + STALLED_SECONDS
        while time.monotonic() < give_up and not self.is_over.is_set():
            if port := random.choice(self._apis).port:
                with suppress(OSError, HTTPException):
                    status, answer = _request(port, key, path, body)
                    if status < 300:
                        return json.loads(answer)
                    assert status == 503, f"{path}: {status} {answer[:300]!r}"
                self.retries += 1
            time.sleep(0.1)
        raise TimeoutError(f"{path} got no answer")


def _request(port: int, key: str, path: str, body: object) -> tuple[int, bytes]:
    with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
        method, data = ("GET", None) if body is None else ("POST", json.dumps(body))
        connection.request(method, path, data, {"Authorization": f"Bearer {key}"})
        response = connection.getresponse()
        return response.status, response.read()


class Run(ExitStack):
    def __init__(self, folder: Path, database: Server, sessions: list[Session]) -> None:
        super().__init__()
        self.database, self.sessions = database, sessions
        self.store = Store.init(folder / "store")
        self.keys, self.queue = Keys(self.store.root), open_queue(self.store._layout)
        self.agent, self.reviewer = (self.keys.add(role, role)[0] for role in ("agent", "reviewer"))
        where = "--store", self.store.root
        serve = "serve", *where, "--port", 0, "--workers", 0
        self.apis = [self._process(folder, f"api-{n}", *serve) for n in (1, 2)]
        self.workers = [self._process(folder, f"worker-{n}", "worker", *where) for n in (1, 2)]
        self.clients = Clients(self.apis)
        self.acknowledged: dict[Session, str] = {}
        self.approved: set[str] = set()
        self.faults: Counter[str] = Counter()
        self._may_publish = 0  # so many sessions, which keeps publishing going through every fault
        self._is_learned = False

    def _process(self, *arguments: Any) -> Process:
        process = Process(*arguments)
        self.callback(process.stop)
        return process

    def go(self, faults: int, rng: random.Random) -> None:
        with ThreadPoolExecutor(CLIENTS + 1) as threads:
            self._tasks = [threads.submit(self._publish, number) for number in range(CLIENTS)]
            self._tasks.append(threads.submit(self._review))
            try:
                step = len(self.sessions) / (faults + 2)
                for number, fault in zip(range(1, faults + 1), cycle(FAULTS)):
                    self._wait(done=int((number - 0.5) * step))
                    self._may_publish = int((number + 2) * step)
                    time.sleep(rng.uniform(0.02, 0.1))
                    self._cause(fault, rng)
                self._may_publish = len(self.sessions)
                self._wait(done=None)
                self._is_learned = True
                for task in self._tasks:
                    task.result()
            except BaseException:
                self.clients.is_over.set()
                raise

    def _cause(self, fault: str, rng: random.Random) -> None:
        self.faults[fault] += 1
        if fault.endswith("killed"):
            rng.choice(self.apis if fault.startswith("API") else self.workers).kill_and_start()
        else:
            self.database.restart("fast" if fault == "restart" else "immediate")

    def _wait(self, done: int | None) -> None:
        """Until so many jobs have ended, or all of them."""
        self._may_publish = max(self._may_publish, done or 0)
        ended, since = 0, time.monotonic()
        while time.monotonic() - since < STALLED_SECONDS:
            for task in filter(lambda task: task.done(), self._tasks):
                task.result()
            is_published = len(self.acknowledged) == len(self.sessions)
            with suppress(Unavailable):
                counts = self.queue.counts()
                if (now := counts["done"] + counts["failed"]) > ended:
                    ended, since = now, time.monotonic()
                is_all = is_published and ended == sum(counts.values())
                if is_all or (done is not None and ended >= done):
                    return
            time.sleep(0.2)
        raise TimeoutError(f"No job has ended for {STALLED_SECONDS} s")

    def _publish(self, client: int) -> None:
        for place, session in list(enumerate(self.sessions))[client::CLIENTS]:
            while place >= self._may_publish:
                if self.clients.is_over.wait(0.02):
                    return
            # One in twenty comes first as a shorter version, and as many come twice.
            for turns in {0: (3, 4), 1: (4, 4)}.get(_digest(session)[-1] % 20, (4,)):
                job = self.clients.ask(self.agent, "/v1/sessions", session.body(turns))
            self.acknowledged[session] = job["id"]

    def _review(self) -> None:
        while not self.clients.is_over.wait(SECONDS_TO_READ_A_BATCH):
            is_last = self._is_learned
            if pending := self.clients.ask(self.reviewer, f"/v1/changes?limit={BATCH}"):
                read = [{"id": each["id"], "sha256": each["sha256"]} for each in pending]
                answer = self.clients.ask(self.reviewer, "/v1/decisions", {"approve": read})
                self.approved |= {r["id"] for r in answer["results"] if r["status"] == "approved"}
            if is_last:
                return


def not_learned_once(run: Run) -> Iterator[str]:
    store, layout = run.store, run.store._layout
    jobs, changes, credited = run.queue.page(None, None, most=2**31), defaultdict(list), Counter()
    for change in (*store.pending(), *store.log()):
        changes[" ".join(MARKER.findall(change.text or ""))].append(change)
    for job in jobs:
        credited.update(each.id for each in (job.learned.staged if job.learned else ()))
    done = {job.id for job in jobs if job.status == "done"}
    counted = Counter()
    for event in events.of(layout):
        counted[event.user, event.session] += event.times * (event.what == "correction")
    for session, id in run.acknowledged.items():
        found = changes.pop(session.marker, [])
        turns = episodes.last_turns(layout, session.id, session.user, 100)
        if id not in done:
            yield f"{session}: its job is not done"
        elif [(each.entry.user, len(each.evidence)) for each in found] != [(session.user, 1)]:
            yield f"{session}: {len(found)} changes, with {[len(c.evidence) for c in found]} quotes"
        elif credited[found[0].id] != 1:
            yield f"{session}: {credited[found[0].id]} jobs say that they staged its lesson"
        elif [turn.text for turn in turns] != session.said:
            yield f"{session}: {len(turns)} recorded turns"
        elif (times := counted[session.user, session.id]) != (found[0].entry.type == "playbook"):
            yield f"{session}: counted as {times} corrections"
    yield from (f"{each[0].id} is no session's lesson" for each in changes.values())


def seen_by_others(run: Run) -> Iterator[str]:
    """Each user must also see their own, or an empty answer would pass."""
    markers, in_force = defaultdict(set), defaultdict(set)
    for session in run.sessions:
        markers[session.user].add(session.marker)
    for change in run.store.log():
        in_force[change.entry.user].update(MARKER.findall(change.text))

    keys = {user: run.keys.add(user, "reviewer", user)[0] for user in markers}

    def problems(user: str) -> list[str]:
        own, reviewer = markers[user], keys[user]
        query = {"query": EVERY_TOPIC, "user": user}
        asked = {
            "recall": (run.agent, "/v1/recall", query | {"k": 100, "episodes": True}),
            "context": (run.agent, "/v1/context", query),
            "listing": (reviewer, "/v1/changes"),
        }
        seen = {
            name: set(MARKER.findall(json.dumps(run.clients.ask(*request))))
            for name, request in asked.items()
        }
        found = [f"{user}'s {name} has another's" for name in seen if seen[name] - own]
        if seen["listing"] != own - in_force[user] or seen["context"] != in_force[user]:
            found.append(f"{user}'s listing and context are not what is pending and approved")
        return found if seen["recall"] else [*found, f"{user}'s recall has nothing"]

    with ThreadPoolExecutor(2) as threads:
        try:
            for found in threads.map(problems, markers):
                yield from found
        finally:
            run.clients.is_over.set()  # or an interrupt would wait for their retries


def unverified(run: Run) -> Iterator[str]:
    yield from map(str, run.store.verify().problems)
    lost = run.approved - {change.id for change in run.store.log()}
    yield from (f"the approval of {id} was acknowledged, and is lost" for id in lost)
    if not run.approved:
        yield "nothing was approved"


def trial(folder: Path, users: int, sessions: int, faults: int, seed: int) -> bool:
    plan = [Session(f"user-{number % users}", number // users) for number in range(sessions)]
    with Server(durable=True) as server, server.database() as url:
        os.environ |= {"REFL_DATABASE": url, "REFL_STATE_DIR": str(folder / "state")}
        with Run(folder, server, plan) as run:
            start = time.monotonic()
            run.go(faults, random.Random(seed))
            jobs = run.queue.page(None, None, most=2**31)
            print(
                f"{len(run.acknowledged):,} sessions of {users:,} users were acknowledged and "
                f"learned in {time.monotonic() - start:.0f} s, as {len(jobs):,} jobs.\n"
                f"Faults: {', '.join(f'{name} {n}' for name, n in run.faults.items()) or 'none'}.\n"
                f"Requests tried again: {run.clients.retries:,}. "
                f"Jobs taken again: {sum(job.takes > 1 for job in jobs)}. "
                f"Approved meanwhile: {len(run.approved):,}.",
                flush=True,
            )
            checks = {
                "Each session was learned once": not_learned_once,
                "No user sees another's entry": seen_by_others,
                "`verify` passes, with every approval": unverified,
            }
            results = {}
            for name, check in checks.items():
                start, found = time.monotonic(), list(check(run))
                results[f"{name} (checked in {time.monotonic() - start:.0f} s)"] = found
    print(f"In all, refl and git used {sum(os.times()[2:4]):.0f} s of CPU.")
    for name, found in results.items():
        print(f"{name}: {f'MISSED, {len(found):,} times' if found else 'met'}")
        print("".join(f"  {line}\n" for line in found[:10]), end="")
    return not any(results.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sessions", type=int, default=10_000)
    parser.add_argument("--users", type=int, default=1000)
    parser.add_argument("--faults", type=int, default=60, help="kills and restarts, in all")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if not 0 < options.users <= options.sessions <= options.users * len(LESSONS):
        parser.error(f"a user has 1 to {len(LESSONS)} sessions")
    print_machine()
    compile_refl()
    with scratch_folder() as folder:
        is_met = False
        try:
            is_met = trial(folder, **vars(options))
        finally:
            for log in () if is_met else sorted(folder.glob("*.log")):
                lines = [line for line in log.read_text().splitlines() if " INFO " not in line]
                print(f"The end of {log.name}:", *lines[-30:], sep="\n  ", file=sys.stderr)
    sys.exit(not is_met)


if __name__ == "__main__":
    main()
