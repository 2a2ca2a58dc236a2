"""How fast `pending` starts, and how `approve` grows with the store. Whole processes are timed."""

import argparse
import compileall
import inspect
import os
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from refl import Store
from refl.review.memories import draft_memory
from refl.store import receipts
from refl.store.change import Approval, Change, now
from refl.store.entry import Entry
from timing import medians, print_machine, report

EMPTY_TYPER = "import typer\napp = typer.Typer()\napp.command('empty')(lambda: None)\napp([])"


def run(*command: object) -> None:
    subprocess.run([str(each) for each in command], check=True, stdout=subprocess.DEVNULL)


def refl(store: Store, *arguments: str) -> None:
    run(sys.executable, "-m", "refl", *arguments, "--store", store.root)


def store_of(root: Path, memories: int) -> Store:
    """Real entries and receipts, in one commit as after a squash merge."""
    store = Store.init(root)
    origin = Change(kind="memory", summary="", author="benchmark")
    for number in range(memories):
        text = f"Service {number} listens on port {7000 + number}."
        change = draft_memory(Entry(text), origin).sealed()
        approval = Approval("benchmark", "python", now(), {change.paths[0]: []})
        contents = receipts.render(replace(change, approval=approval))
        contents[change.paths[0]] = next(iter(change.blobs.values()))
        for path, data in contents.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(data)
    run("git", "-C", root, "add", ".")
    run("git", "-C", root, "-c", "gc.auto=0", "commit", "--message", "Fill the store")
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=15)
    rounds = parser.parse_args().rounds
    print_machine()
    # As an installed copy is, and as typer is, even under PYTHONDONTWRITEBYTECODE.
    compileall.compile_dir(Path(inspect.getfile(Store)).parents[1], quiet=1)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.pop("REFL_STATE_DIR", None)
        os.environ |= {"GIT_CONFIG_GLOBAL": os.devnull, "XDG_CONFIG_HOME": scratch}
        for role in ("AUTHOR", "COMMITTER"):
            os.environ |= {
                f"GIT_{role}_NAME": "benchmark",
                f"GIT_{role}_EMAIL": "b@b.invalid",
            }
        met = measure(Path(scratch), rounds)
    sys.exit(0 if met else 1)


if __name__ == "__main__":
    main()
