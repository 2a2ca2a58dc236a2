"""Recall's time and memory with 50,000 memories, without models, beside reflex-memory's."""

import argparse
import compileall
import inspect
import os
import random
import subprocess
import sys
import time
from itertools import cycle, islice
from pathlib import Path

import made_up
import reflex_baseline
from refl import Store
from stores import filled_store, scratch_folder
from timing import medians, print_machine, report

MOST_MEGABYTES = 150
QUERIES = 100
# A child's peak counts its parent's memory at the fork, so a small process starts the real one.
PEAK = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(peak / 1e6 * (1 if sys.platform == "darwin" else 1024))"""
REFLEX = "import sys, reflex_baseline as r; r.manager(sys.argv[1], 10).retrieve(sys.argv[2])"


def questions(facts: list[str]) -> list[tuple[str, str]]:
    """Each has two thirds of one fact's words, common ones among them, in another order."""
    rng = random.Random(2)
    chosen = [fact.split() for fact in rng.sample(facts, QUERIES)]
    return [(" ".join(rng.sample(w, 2 * len(w) // 3)), " ".join(w)) for w in chosen]


def command(store: Store, query: str) -> list[str]:
    return [sys.executable, "-m", "refl", "recall", query, "--store", str(store.root)]


def megabytes(arguments: list[str]) -> float:
    return float(subprocess.check_output([sys.executable, "-c", PEAK, *arguments]))


def measure(scratch: Path, memories: int, rounds: int) -> bool:
    facts = list(islice(made_up.statements(1), memories))
    small = filled_store(scratch / "small", facts[:100])
    large = filled_store(scratch / "large", facts)
    reflex_baseline.save_facts(scratch / "reflex.db", facts)
    asked = questions(facts)
    start = time.perf_counter()
    first = megabytes(command(large, asked[0][0]))
    print(f"first recall, which builds the index: {time.perf_counter() - start:.0f} s")
    os.sync()

    reflex = reflex_baseline.manager(scratch / "reflex.db", 10)
    searches = {
        "refl": lambda query: [hit.text for hit in large.recall(query)],
        "reflex": lambda query: [hit.content for hit in reflex.retrieve(query).hits],
    }
    for name, search in searches.items():
        found = sum(fact in search(query) for query, fact in asked)
        print(f"{name} has the fact in its top 10 for {found} of {QUERIES} queries")
    searches["in memory"] = reflex_baseline.in_memory(scratch / "reflex.db").retrieve
    jobs = {name: lambda s=search: [s(q) for q, _ in asked] for name, search in searches.items()}
    warm = {name: seconds / QUERIES for name, seconds in medians(jobs, 5).items()}

    def process(store: Store, queries: list[tuple[str, str]]):
        turns = cycle(query for query, _ in queries)
        return lambda: subprocess.run(command(store, next(turns)), check=True, capture_output=True)

    jobs = {"small": process(small, questions(facts[:100])), "large": process(large, asked)}
    whole = medians(jobs, rounds)
    peak = megabytes(command(large, asked[0][0]))
    theirs = megabytes([sys.executable, "-c", REFLEX, str(scratch / "reflex.db"), asked[0][0]])
    met = [
        report("warm recall", warm["refl"], "reflex-memory", warm["reflex"], 1 / 5),
        report(f"process, {memories:,} memories", whole["large"], "100", whole["small"], 1.5),
        max(peak, first) < MOST_MEGABYTES,
    ]
    print(
        f"reflex-memory with its database in memory: {warm['in memory'] * 1000:.0f} ms; "
        f"ratio {warm['refl'] / warm['in memory']:.2f}"
    )
    print(
        f"peak memory: {peak:.0f} MB, and {first:.0f} MB building the index; reflex-memory: "
        f"{theirs:.0f} MB; target under {MOST_MEGABYTES}: {'met' if met[-1] else 'MISSED'}"
    )
    return all(met)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memories", type=int, default=50_000)
    parser.add_argument("--rounds", type=int, default=15)
    arguments = parser.parse_args()
    print_machine()
    compileall.compile_dir(Path(inspect.getfile(Store)).parents[1], quiet=1)
    places = [str(Path(__file__).parent), *filter(None, [os.environ.get("PYTHONPATH")])]
    os.environ |= {"REFL_MODEL": "none", "PYTHONPATH": os.pathsep.join(places)}
    with scratch_folder() as scratch:
        met = measure(scratch, arguments.memories, arguments.rounds)
    sys.exit(0 if met else 1)


if __name__ == "__main__":
    main()
