"""A throwaway store, and the labelled data, for the learning benchmarks."""

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from refl import Store

DATA_PARTS = ("dev", "test")


def rows(name: str, part: str) -> list[dict]:
    file = Path(__file__).parent / f"data/{name}-{part}.jsonl"
    return [json.loads(line) for line in file.read_text("utf-8").splitlines()]


@contextmanager
def scratch_store() -> Iterator[Store]:
    """With none of the user's own settings."""
    with tempfile.TemporaryDirectory() as folder:
        for name in ("REFL_STATE_DIR", "REFL_MODEL"):
            os.environ.pop(name, None)
        os.environ |= {"GIT_CONFIG_GLOBAL": os.devnull, "XDG_CONFIG_HOME": folder}
        for role in ("AUTHOR", "COMMITTER"):
            os.environ |= {f"GIT_{role}_NAME": "benchmark", f"GIT_{role}_EMAIL": "b@b.invalid"}
        yield Store.init(Path(folder, "store"))
