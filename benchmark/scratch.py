"""A throwaway store, and the labelled data, for the learning benchmarks."""

import argparse
import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import replay
from refl import Store
from stores import scratch_folder

DATA_PARTS = ("dev", "test")
AGENT_WINDOW = 16_000  # tokens, as for an agent's own command


def rows(name: str, part: str) -> list[dict]:
    file = Path(__file__).parent / f"data/{name}-{part}.jsonl"
    return [json.loads(line) for line in file.read_text("utf-8").splitlines()]


@contextmanager
def scratch_store() -> Iterator[Store]:
    """With none of the user's own settings."""
    os.environ.pop("REFL_MODEL", None)
    with scratch_folder() as folder:
        yield Store.init(folder / "store")


def add_model_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_mutually_exclusive_group()
    group.add_argument("--model", default="none", help="as for `refl learn`")
    group.add_argument("--replay", type=Path, metavar="FOLDER", help="see benchmark/replay.py")


def learn(store: Store, sessions: list[dict], options: argparse.Namespace) -> None:
    if not options.replay:
        if (result := store.learn(*sessions, model=options.model)).failed:
            sys.exit(result.failures[0])
        return
    store.configure("daily_tokens", str(10**9))
    store.configure("model_reads", "windows")
    store.configure("context_tokens", str(AGENT_WINDOW))
    store.learn(*sessions, model=replay.model_for(options.replay))


def share(part: int, whole: int) -> str:
    return f"{part / whole:.2f} ({part} of {whole})" if whole else "not defined"
