"""Recall and publishing over HTTP with 8 clients, beside an empty route, on both back ends.

No model is used. It needs the extra `serve`, and PostgreSQL's programs with pgvector on PATH.
"""

import argparse
import json
import os
import random
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

import made_up
from http_load import Load, by_turns, request
from refl import Store
from refl.recall.query import query_terms
from refl.serve.keys import Keys
from refl.store.entry import Entry
from stores import compile_refl, filled_store, scratch_folder
from timing import print_machine

sys.path.append(str(Path(__file__).parents[1] / "tests/helpers"))
from postgres import Server

MOST_OF_EMPTY, MOST_GROWTH, LEAST_FOUND = 10, 1.5, 0.9
ROUNDS = 10


class Shape(NamedTuple):
    """Of a store."""

    shared: int
    users: int
    each: int  # entries of a user

    def __str__(self) -> str:
        total = self.shared + self.users * self.each
        return f"{total:,} entries, {self.shared:,} of them shared, {self.users:,} users"

    def entries(self) -> list[Entry]:
        owners = [None] * self.shared + [user(n) for n in range(self.users)] * self.each
        return [Entry(text, user=name) for name, text in zip(owners, _facts(), strict=False)]

    def questions(self, number: int) -> list[tuple[str, str, str]]:
        """A user, two thirds of the words of an entry that they can see, and that entry.

        Half are about their own entries, if they have any. Hardly any is asked twice.
        """
        rng, entries, found = random.Random(2), self.entries(), []
        for turn in range(number):
            is_own = self.each and (turn % 2 or not self.shared)
            entry = entries[
                rng.randrange(*((self.shared, len(entries)) if is_own else [self.shared]))
            ]
            words = entry.text.split()
            query = " ".join(rng.sample(words, 2 * len(words) // 3))
            found.append((entry.user or user(rng.randrange(self.users)), query, entry.text))
        return found


class Served(NamedTuple):
    port: int
    key: str

    def recalls(self, questions: list[tuple[str, str, str]], route: str = "recall") -> Load:
        bodies = ({"query": query, "user": name} for name, query, _ in questions)
        return Load(self.port, [request(f"/v1/{route}", body, self.key) for body in bodies])


def user(number: int) -> str:
    return f"user-{number}"


def _facts() -> Iterator[str]:
    seen = set()
    for text in made_up.statements(1):
        if text not in seen:
            seen.add(text)
            yield text


def built(folder: Path, shape: Shape) -> Path:
    """The store, with its embedded index. One that an earlier run left is used again."""
    root = folder / "-".join(map(str, shape))
    if not (done := root.with_suffix(".done")).exists():
        filled_store(root, shape.entries())
        done.touch()
    for file in (root / ".refl/local").glob("*"):  # such as the last run's sessions
        if not file.name.startswith(("ledger-", "index-")):
            shutil.rmtree(file) if file.is_dir() else file.unlink()
    Store.open(root).index()
    return root


@contextmanager
def serving(root: Path, database: str | None) -> Iterator[Served]:
    """`refl serve`. Its log is written, as it would be, but to nowhere."""
    key = Keys(root).add("benchmark", "agent")[0]
    command = [sys.executable, "-m", "refl", "serve", "--store", str(root), "--port", "0"]
    command += ["--rate", "0", *(["--database", database] if database else [])]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as process:
        try:
            if not (port := re.search(r"http://\S+:(\d+)", process.stdout.readline())):
                raise RuntimeError("The server did not start")
            yield Served(int(port[1]), key)
        finally:
            process.terminate()


def sessions(served: Served, number: int, users: int) -> Load:
    """Each is new, and has six turns."""
    said, answered, run = made_up.statements(3), made_up.replies(4), os.urandom(4).hex()

    def session(number: int) -> dict[str, object]:
        turns = (("user", said), ("assistant", answered)) * 3
        messages = [{"role": role, "content": next(texts)} for role, texts in turns]
        return {
            "session_id": f"{run}-{number}",
            "user_id": user(number % users),
            "messages": messages,
        }

    bodies = map(session, range(number))
    return Load(served.port, [request("/v1/sessions", body, served.key) for body in bodies])


def share_found(load: Load, questions: list[tuple[str, str, str]]) -> float:
    """Those whose best result has all their words. In a large store many made-up facts do."""
    best = (json.loads(load.bodies[place])[:1] for place in range(len(questions)))
    return sum(
        set(query_terms(query)) <= set(query_terms(hit["text"]))
        for (_, query, _), hits in zip(questions, best, strict=True)
        for hit in hits
    ) / len(questions)


def show(name: str, load: Load) -> None:
    print(f"  {name}: p50 {load.milliseconds(50):.1f} ms, p95 {load.milliseconds(95):.1f} ms")


def judge(name: str, load: Load, baseline: Load, most: float) -> bool:
    ratio = load.milliseconds(95) / baseline.milliseconds(95)
    verdict = "met" if ratio <= most else "MISSED"
    print(f"  {name}: {ratio:.2f} times, target at most {most}: {verdict}")
    return ratio <= most


def measure(servers: dict[Shape, Served], number: int) -> bool:
    """The first shape is the main one, and the last two have a tenth of its users."""
    main, all_shared, fewer_users, smaller = servers
    for served in servers.values():
        served.recalls([(user(0), "deploy", "")]).send()  # waits for the index
    asked = {shape: shape.questions(number) for shape in servers}
    recalls = {shape: served.recalls(asked[shape]) for shape, served in servers.items()}
    empty = Load(servers[main].port, [request("/health")] * 4 * number)
    context = servers[main].recalls(asked[main][: number // 10], "context")
    by_turns([empty, *recalls.values(), context], ROUNDS)
    # Last, and with an empty route of its own, since the worker then goes on learning.
    sessions(servers[main], 50, main.users).send()
    published, beside = (
        sessions(servers[main], number, main.users),
        Load(empty.port, empty.requests),
    )
    by_turns([beside, published], ROUNDS)

    show("empty route", empty)
    found = {shape: share_found(recalls[shape], asked[shape]) for shape in servers}
    for shape, load in recalls.items():
        show(f"recall, {shape} ({found[shape]:.0%} are answered)", load)
    show("context", context)
    show("publishing", published)
    show("empty route, while a worker learns", beside)
    return all(
        [
            judge("recall to the empty route", recalls[main], empty, MOST_OF_EMPTY),
            judge("the same with every entry shared", recalls[all_shared], empty, MOST_OF_EMPTY),
            judge("publishing to the empty route", published, beside, MOST_OF_EMPTY),
            judge("ten times the users", recalls[main], recalls[fewer_users], MOST_GROWTH),
            judge(
                "the same, each with their entries", recalls[main], recalls[smaller], MOST_GROWTH
            ),
            min(found.values()) >= LEAST_FOUND,
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entries", type=int, default=100_000)
    parser.add_argument("--users", type=int, default=1000)
    parser.add_argument("--requests", type=int, default=4000, help="of each kind")
    parser.add_argument("--keep", type=Path, help="a folder in which stores are kept and reused")
    given = parser.parse_args()
    print_machine()
    compile_refl()
    os.environ.pop("REFL_DATABASE", None)
    os.environ["REFL_MODEL"] = "none"
    shared, users = given.entries // 10, given.users
    each = (given.entries - shared) // users
    shapes = [
        Shape(shared, users, each),
        Shape(given.entries, users, 0),
        Shape(shared, users // 10, each * 10),
        Shape(shared, users // 10, each),
    ]
    with scratch_folder() as scratch, Server(durable=True) as postgres:
        start = time.perf_counter()
        with ProcessPoolExecutor() as pool:
            roots = list(pool.map(built, [given.keep or scratch] * len(shapes), shapes))
        os.sync()
        print(f"The stores were ready in {time.perf_counter() - start:.0f} s.")
        met = []
        for backend in ("embedded", "PostgreSQL"):
            print(backend)
            with ExitStack() as stack:
                servers = {}
                for shape, root in zip(shapes, roots, strict=True):
                    is_embedded = backend == "embedded"
                    url = None if is_embedded else stack.enter_context(postgres.database())
                    servers[shape] = stack.enter_context(serving(root, url))
                met.append(measure(servers, given.requests))
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
