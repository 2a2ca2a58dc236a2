"""A throwaway store, and the labelled data, for the learning benchmarks."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from refl import Store
from stores import scratch_folder

DATA_PARTS = ("dev", "test")


def rows(name: str, part: str) -> list[dict]:
    file = Path(__file__).parent / f"data/{name}-{part}.jsonl"
    return [json.loads(line) for line in file.read_text("utf-8").splitlines()]


@contextmanager
def scratch_store() -> Iterator[Store]:
    """With none of the user's own settings."""
    os.environ.pop("REFL_MODEL", None)
    with scratch_folder() as folder:
        yield Store.init(folder / "store")
