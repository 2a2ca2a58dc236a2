"""How each everyday command grows with the store. Whole processes are timed."""

import argparse
import os
import time
from itertools import islice
from pathlib import Path

import made_up
from stores import commit_all, compile_refl, filled_store, refl, scratch_folder
from timing import medians, print_machine

QUEUE, RECENT = 50, 25
READ_EVERYTHING = ("verify", "scan")  # timed once


def measure(root: Path, entries: int, rounds: int) -> dict[str, float]:
    """The newest changes have a commit each; the rest share one, as after a squash merge."""
    store = filled_store(root, islice(made_up.statements(1), entries - RECENT))
    commit_all(store)
    start = time.perf_counter()
    refl(store, "recall", "warm")
    times = {"first run in a clone": time.perf_counter() - start}
    texts = (f"Job {number} runs nightly at {number} past." for number in range(QUEUE + RECENT))
    waiting = [store.remember(text).staged[0].id for text in texts]
    recent = [change.id for change in store.approve(*waiting[-RECENT:])]
    os.sync()
    jobs = {
        "pending": lambda: refl(store, "pending"),
        "approve": lambda: refl(store, "approve", waiting.pop(0)),
        "rollback": lambda: refl(store, "rollback", "--id", recent.pop()),
        "log -n 20": lambda: refl(store, "log", "-n", "20"),
    }
    times |= medians(jobs, rounds)
    time.sleep(2)  # folders that have only just changed are listed again on every run
    times |= medians({"recall": lambda: refl(store, "recall", "nightly job")}, rounds)
    for command in READ_EVERYTHING:
        start = time.perf_counter()
        refl(store, command)
        times[command] = time.perf_counter() - start
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs="*", default=[1000, 10_000, 100_000])
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    print_machine()
    compile_refl()
    os.environ["REFL_MODEL"] = "none"
    columns = {}
    for size in options.sizes:
        with scratch_folder() as scratch:
            columns[size] = measure(scratch / "store", size, options.rounds)
            print(size, {job: round(each, 2) for job, each in columns[size].items()}, flush=True)
    first, last = columns[options.sizes[0]], columns[options.sizes[-1]]
    print(f"{'seconds':<22}", *(f"{size:>9,}" for size in columns), "   growth")
    for job in first:
        cells = (f"{times[job]:>9.2f}" for times in columns.values())
        print(f"{job:<22}", *cells, f"{last[job] / first[job]:>9.1f}")


if __name__ == "__main__":
    main()
