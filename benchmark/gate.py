"""How fast `pending` starts, and how `approve` grows with the store and with the batch.

Whole processes are timed.
"""

import argparse
import os
import shutil
import sys
from pathlib import Path

from refl import Store
from stores import commit_all, compile_refl, filled_store, refl, run, scratch_folder
from timing import medians, print_machine, report

EMPTY_TYPER = "import typer\napp = typer.Typer()\napp.command('empty')(lambda: None)\napp([])"
BATCH = 500


def store_of(root: Path, memories: int) -> Store:
    """Real entries and receipts, in one commit as after a squash merge."""
    store = filled_store(
        root, (f"Service {n} listens on port {7000 + n}." for n in range(memories))
    )
    commit_all(store)
    assert store.verify().ok
    assert store.status().memories == memories
    return store


def stage(store: Store, changes: int) -> list[str]:
    texts = (f"Job {number} runs nightly and must finish before six." for number in range(changes))
    return [store.remember(text, author="benchmark").staged[0].id for text in texts]


def measure(scratch: Path, rounds: int) -> bool:
    queue = store_of(scratch / "queue", 10)
    stage(queue, 200)
    small, large = store_of(scratch / "small", 10), store_of(scratch / "large", 10_000)
    for_small, for_large = stage(small, rounds + 1), stage(large, rounds + 1)
    os.sync()
    times = medians(
        {
            "typer": lambda: run(sys.executable, "-c", EMPTY_TYPER),
            "pending": lambda: refl(queue, "pending"),
            "pending --json": lambda: refl(queue, "pending", "--json"),
            "small": lambda: refl(small, "approve", for_small.pop()),
            "large": lambda: refl(large, "approve", for_large.pop()),
        },
        rounds,
    )
    met = [
        report(f"{name}, 200 changes", times[name], "empty typer command", times["typer"], 1.5)
        for name in ("pending", "pending --json")
    ]
    met.append(report("approve, 10,000 memories", times["large"], "10", times["small"], 2))
    return all(met)


def measure_batch(scratch: Path, rounds: int) -> bool:
    """Each run approves all that is pending in a fresh copy of a store."""
    copies = {}
    for size in (1, BATCH):
        store = store_of(scratch / f"batch-{size}", 10)
        stage(store, size)
        folders = (scratch / f"batch-{size}-{number}" for number in range(rounds + 1))
        copies[size] = [Store.open(shutil.copytree(store.root, folder)) for folder in folders]
    os.sync()
    times = medians(
        {
            "one": lambda: refl(copies[1].pop(), "approve", "--all"),
            "many": lambda: refl(copies[BATCH].pop(), "approve", "--all"),
        },
        rounds,
    )
    return report(f"approve, {BATCH} changes", times["many"], "one", times["one"], 10)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=15)
    rounds = parser.parse_args().rounds
    print_machine()
    compile_refl()
    with scratch_folder() as scratch:
        met = all([measure(scratch, rounds), measure_batch(scratch, rounds)])
    sys.exit(0 if met else 1)


if __name__ == "__main__":
    main()
