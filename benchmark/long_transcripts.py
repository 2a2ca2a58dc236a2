"""Peak memory and time of `refl learn`, without a model, as a transcript grows to 50 MB."""

import argparse
import json
import os
import random
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from scratch import rows, scratch_store
from timing import print_machine, report

MOST_MEGABYTES = 300


def messages(megabytes: float) -> Iterator[dict]:
    """The development exchanges over and over, with tool output that is never the same twice."""
    exchanges, dice, size = rows("exchanges", "dev"), random.Random(0), 0
    words = sorted({word for each in exchanges for word in each["answer"].split()})
    while size < megabytes * 1e6:
        each, number = dice.choice(exchanges), dice.randrange(10**6)
        output = "\n".join(" ".join(dice.choices(words, k=10)) for _ in range(dice.randrange(30)))
        for message in (
            {"role": "user", "content": f"{each['request']} See task {number}."},
            {"role": "tool", "command": f"make job-{number}", "exit_code": 0, "content": output},
            {"role": "assistant", "content": each["answer"]},
            {"role": "user", "content": each["reply"]},
        ):
            size += len(json.dumps(message))
            yield message


def write(file: Path, megabytes: float) -> None:
    """Piece by piece: a child process starts with its parent's peak memory on record."""
    opening, between, closing = ('{"messages": [', ",", "]}")
    if file.suffix == ".jsonl":
        opening, between, closing = "", "\n", "\n"
    with file.open("w") as out:
        out.write(opening)
        for number, message in enumerate(messages(megabytes)):
            out.write(between * bool(number) + json.dumps(message))
        out.write(closing)


def learn(suffix: str, megabytes: float) -> tuple[float, float]:
    """Seconds, and peak megabytes, of the whole process."""
    with scratch_store() as store:
        write(file := store.root.with_suffix(suffix), megabytes)
        command = [sys.executable, "-m", "refl", "learn", file, "--store", store.root]
        start = time.perf_counter()
        child = subprocess.Popen([*command, "--model", "none"], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        assert status == 0
        assert store.pending()
    return seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    print_machine()
    met = []
    for suffix in (".jsonl", ".json"):
        (small, _), (large, memory) = learn(suffix, 12.5), learn(suffix, 50)
        met.append(report(f"{suffix}, 50 MB", large, "12.5 MB", small, 4.4))
        met.append(memory < MOST_MEGABYTES)
        print(f"  peak {memory:.0f} MB, target {MOST_MEGABYTES}: {'met' if met[-1] else 'MISSED'}")
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
