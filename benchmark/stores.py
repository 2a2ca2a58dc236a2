"""A place for a benchmark's stores, cut off from the user's settings."""

import compileall
import inspect
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from refl import Store
from refl.formats.memory import new_entry
from refl.store import receipts
from refl.store.change import Approval, Change, Evidence, now
from refl.store.entry import Entry
from refl.store.files import Content


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.pop("REFL_STATE_DIR", None)
        os.environ |= {"GIT_CONFIG_GLOBAL": os.devnull}
        os.environ |= dict.fromkeys(("XDG_CONFIG_HOME", "XDG_DATA_HOME"), scratch)
        for role in ("AUTHOR", "COMMITTER"):
            os.environ |= {f"GIT_{role}_NAME": "benchmark", f"GIT_{role}_EMAIL": "b@b.invalid"}
        yield Path(scratch)


def filled_store(
    root: Path, entries: Iterable[str | Entry], evidence: Mapping[str, Evidence] | None = None
) -> Store:
    """Real entries and receipts, as a clone has them. Approving each would take hours.

    `evidence` is by an entry's text.
    """
    store = Store.init(root)
    make_folder = cache(partial(os.makedirs, exist_ok=True))
    for each in entries:
        entry = Entry(each) if isinstance(each, str) else each
        path, data = new_entry(entry)
        draft = Change(kind="memory", summary=entry.text, author="benchmark")
        if cited := (evidence or {}).get(entry.text):
            draft = replace(draft, session=cited.session, evidence=(cited,))
        change = draft.with_edits({path: (None, Content(data))}).sealed()
        approval = Approval("benchmark", "python", now(), {change.paths[0]: []})
        contents = receipts.render(replace(change, approval=approval)) | {change.paths[0]: data}
        for name, content in contents.items():
            make_folder(os.path.dirname(file := f"{root}/{name}"))
            with open(file, "wb", buffering=0) as out:
                out.write(content)
    return store


def commit_all(store: Store) -> None:
    # Into one pack, as a clone has them. A file for each object takes far longer.
    run("git", "-C", store.root, "-c", "core.bigFileThreshold=1", "add", ".")
    run("git", "-C", store.root, "-c", "gc.auto=0", "commit", "--quiet", "-m", "Fill the store")


def run(*command: object) -> None:
    subprocess.run([str(each) for each in command], check=True, stdout=subprocess.DEVNULL)


def refl(store: Store, *arguments: str) -> None:
    run(sys.executable, "-m", "refl", *arguments, "--store", store.root)


def compile_refl() -> None:
    """As an installed copy is, and as typer is, even under PYTHONDONTWRITEBYTECODE."""
    compileall.compile_dir(Path(inspect.getfile(Store)).parents[1], quiet=1)
