"""What one user's turns cost as other users are added, and what the report costs.

    python benchmark/many_users.py [--users 1000] [--entries 100000] [--only embedded|postgres]

Each user has 10 sessions of 8 made-up turns. Times are of the clock, so run it on an idle machine.
It needs the extra `serve`, and PostgreSQL's programs with pgvector on PATH.
"""

import argparse
import os
import random
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import accumulate
from pathlib import Path
from statistics import median

from refl import Store
from refl.formats.memory import folder_for
from refl.formats.transcripts.model import Transcript, Turn
from refl.recall import counts, episodes
from refl.recall.index import approved_entries
from refl.recall.tally import Event
from refl.store.entry import Entry
from stores import filled_store, scratch_folder

sys.path.append(str(Path(__file__).parents[1] / "tests/helpers"))
from postgres import Server

BACK_ENDS = ("embedded", "postgres")
SESSIONS, TURNS, SERVED = 10, 8, 10  # for each user; in each session
MOST_GROWTH, MOST_REPORT_SECONDS = 1.5, 3.0

choose = random.Random(0)
WORDS = [
    "".join(choose.choices("abcdefghiklmnoprstu", k=choose.randint(4, 9))) for _ in range(8000)
]
WEIGHTS = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))  # Zipf's law


def words(count: int) -> str:
    return " ".join(choose.choices(WORDS, cum_weights=WEIGHTS, k=count))


def session_of(user: int) -> Transcript:
    turns = [Turn(str(place), "user", words(20)) for place in range(TURNS)]
    return Transcript("refl", f"{choose.getrandbits(64):x}", f"u{user}", turns)


def medians(stores: list[Store], job: Callable[[Store, int], object], times: int) -> list[float]:
    """Seconds. The stores take turns, so that a busy moment slows them alike."""
    taken: list[list[float]] = [[] for _ in stores]
    for number in range(times):
        for store, own in zip(stores, taken, strict=True):
            start = time.perf_counter()
            job(store, number)
            own.append(time.perf_counter() - start)
    return list(map(median, taken))


def search(store: Store, number: int) -> None:
    assert store.recall(f"{WORDS[0]} {words(5)}", user=f"u{number % 10}", episodes=True)


def record(store: Store, number: int) -> None:
    episodes.record(store._layout, session_of(number % 10))


def erase(store: Store, number: int) -> None:
    with episodes.opened(store._layout) as kept:
        own = kept.sessions([folder_for(f"u{number}")])
        kept.erase([turn.id for each in own for turn in kept.turns_of(each)])


def report_seconds(store: Store, users: int) -> dict[str, float]:
    """With every session served some of its user's lessons, and a correction in each."""
    ids: dict[str, list[str]] = {}
    with (
        store._workspace() as workspace,
        approved_entries(store._layout, workspace.ledger) as found,
    ):
        for each in found.select():
            ids.setdefault(each.scope, []).append(each.id)
    for user in (f"u{number}" for number in range(users)):
        noted = []
        for number in range(SESSIONS):
            event = Event("spoke", "", time.time() - number * 5 * 86_400, f"s{number}", user)
            served = choose.choices(ids[folder_for(user)], k=SERVED)
            noted += [event, event._replace(what="correction", turn=f"{user} {number}")]
            noted += (event._replace(what="served", id=id) for id in served)
        counts.of(store._layout).add({}, noted)
    return {
        "200 lessons of everyone's": medians([store], lambda s, _: s.report(limit=200), 3)[0],
        "one user's": medians([store], lambda s, _: s.report(user="u0"), 3)[0],
    }


def misses_of(name: str, few: Store, many: Store, users: int, entries: int) -> Iterator[str]:
    for store, own in ((few, users // 10), (many, users)):
        for _ in range(SESSIONS):
            episodes.record(store._layout, *map(session_of, range(own)))
    for job, times in ((search, 60), (record, 40), (erase, 9)):
        first, second = medians([few, many], job, times)
        print(
            f"{name}, {job.__name__}: {first * 1000:.1f} ms; {second * 1000:.1f} at 10x the users"
        )
        # To leave no copy in unused space, erasing writes a SQLite file anew.
        if second > MOST_GROWTH * first and (name, job) != ("embedded", erase):
            yield f"{name}, {job.__name__}"
    filled_store(many.root, (Entry(words(12), user=f"u{n % users}") for n in range(entries)))
    for which, taken in report_seconds(many, users).items():
        print(f"{name}, report, {which}: {taken:.2f} s")
        if taken > MOST_REPORT_SECONDS:
            yield f"{name}, report"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--users", type=int, default=1000, help="at least 100")
    parser.add_argument("--entries", type=int, default=100_000, help="at least one for each user")
    parser.add_argument("--only", choices=BACK_ENDS)
    given, misses = parser.parse_args(), []
    os.environ.pop("REFL_DATABASE", None)
    for name in [given.only] if given.only else BACK_ENDS:
        with scratch_folder() as scratch, ExitStack() as stack:
            server = stack.enter_context(Server()) if name == "postgres" else None
            urls = [server and stack.enter_context(server.database()) for _ in range(2)]
            few, many = (
                Store.open(Store.init(scratch / str(n)).root, database=url)
                for n, url in enumerate(urls)
            )
            misses += misses_of(name, few, many, given.users, given.entries)
    print(f"Missed: {'; '.join(misses)}" if misses else "All within their bounds.")
    return 1 if misses else 0


if __name__ == "__main__":
    sys.exit(main())
