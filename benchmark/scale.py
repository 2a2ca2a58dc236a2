"""How each everyday command grows with the store. Whole processes are timed."""

import argparse
import compileall
import inspect
import os
import subprocess
import sys
import time
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import made_up
from refl import Store
from stores import commit_all, compile_refl, filled_store, refl, scratch_folder
from timing import medians, print_machine

QUEUE, RECENT = 50, 25
READ_EVERYTHING = ("verify", "scan")  # timed once
COMPARED = {"first run in a clone": ("recall", "warm"), "verify": ("verify",)}
SPEED_UP = 3  # the target, against the release d350ef6


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.cpu_seconds:.1f} s of CPU, {self.megabytes:.0f} MB"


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


def compare(scratch: Path, entries: int, other: Path) -> bool:
    """One run of each job with each version, on one store. Says whether the targets are met."""
    store = filled_store(scratch / "store", islice(made_up.statements(1), entries))
    commit_all(store)
    os.sync()
    time.sleep(2)  # folders that have only just changed are listed again on every run
    own, met = Path(inspect.getfile(Store)).parents[2], True
    for job, words in COMPARED.items():
        # This version goes first, so that a cold disk cache cannot flatter it.
        new = cost_of(own, store, scratch / "own-state", words)
        old = cost_of(other, store, scratch / "other-state", words)
        ratio = old.seconds / new.seconds
        is_met = ratio >= SPEED_UP and new.megabytes <= old.megabytes
        print(
            f"{job}, {entries:,} entries: {new}; against {old}\n"
            f"  {ratio:.2f} times as fast ({old.cpu_seconds / new.cpu_seconds:.2f} by CPU); "
            f"target {SPEED_UP}, with no more memory: {'met' if is_met else 'MISSED'}",
            flush=True,
        )
        met &= is_met
    return met


def cost_of(source: Path, store: Store, state: Path, words: tuple[str, ...]) -> Cost:
    command = [sys.executable, "-m", "refl", *words, "--store", str(store.root)]
    environment = os.environ | {"PYTHONPATH": str(source), "REFL_STATE_DIR": str(state)}
    start = time.perf_counter()
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"`refl {words[0]}` from {source} failed.")
    unit = 2**20 if sys.platform == "darwin" else 2**10
    cpu_seconds = usage.ru_utime + usage.ru_stime
    return Cost(time.perf_counter() - start, cpu_seconds, usage.ru_maxrss / unit)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs="*", default=[1000, 10_000, 100_000])
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument(
        "--against",
        type=Path,
        metavar="SRC_FOLDER",
        help="compare verify and a clone's first run with this version's, at the last size",
    )
    options = parser.parse_args()
    if options.against and not (options.against / "refl/__main__.py").is_file():
        parser.error(f"{options.against} holds no refl/: give another checkout's src folder")
    print_machine()
    compile_refl()
    os.environ["REFL_MODEL"] = "none"
    if options.against:
        compileall.compile_dir(options.against, quiet=1)
        with scratch_folder() as scratch:
            sys.exit(not compare(scratch, options.sizes[-1], options.against.resolve()))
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
