"""Merging the databases that were gathered from single work trees into the repository's own."""

import json
import shutil
from collections.abc import Callable
from pathlib import Path

from refl.errors import ReflError
from refl.learn.locks import learn_lock
from refl.notices import notify
from refl.propose import suggestions
from refl.propose.workspace import Workspace
from refl.recall import counts, episodes, events, moving
from refl.store import files, records
from refl.store.layout import Layout
from refl.store.work_trees import GATHERED


def merge_gathered(workspace: Workspace) -> None:
    """A file goes once it is merged. One that cannot be read stays, and is told of."""
    with learn_lock(workspace):
        for folder in sorted(workspace.layout.state.glob(f"{GATHERED}/*")):
            source = workspace.layout._replace(moved_state=folder, database=None)
            try:
                for pattern, merge in _MERGES.items():
                    if found := list(folder.glob(pattern)):
                        merge(source, workspace)
                        for file in found:
                            file.unlink(missing_ok=True)
                shutil.rmtree(folder)
            except (ReflError, OSError) as error:
                notify(f"{folder}, from another work tree, could not be merged: {error}")


def _purged_sessions(source: Layout, workspace: Workspace) -> None:
    own, other = (each.state / "purged-sessions.json" for each in (workspace.layout, source))
    times: dict[str, float] = {}
    for file in filter(Path.exists, (own, other)):
        with records.reading(file, "Restore it, or purged sessions can be read again."):
            for key, time in json.loads(file.read_bytes()).items():
                times[key] = max(float(time), times.get(key, 0))
    files.write(own, json.dumps(times).encode())


def _episodes(source: Layout, workspace: Workspace) -> None:
    with episodes.opened(source) as old, episodes.opened(workspace.layout) as new:
        moving.copy_turns(old, new)
        for part, items in moving.histories_in(old).items():
            new.add_items(part, [each.json for each in items])
            old.take_items(part, None)  # so that an interrupted merge does not add them twice


def _usage(source: Layout, workspace: Workspace) -> None:
    counts.of(workspace.layout).add(counts.of(source).uses(), [])


def _tally(source: Layout, workspace: Workspace) -> None:
    counts.of(workspace.layout).add({}, events.of(source))


def _suggestions(source: Layout, workspace: Workspace) -> None:
    with Workspace(source) as other, suggestions.updating(workspace) as saved:
        theirs = suggestions.load(other)
        saved.open = theirs.open | saved.open
        saved.closed |= theirs.closed


def _bookmarks(source: Layout, workspace: Workspace) -> None:
    """A cache: where there are two, the turns of one are only read once more."""
    for file in source.state.glob("learn-*"):
        if not (workspace.layout.state / file.name).exists() and file.suffix == ".sqlite":
            file.rename(workspace.layout.state / file.name)


_MERGES: dict[str, Callable[[Layout, Workspace], None]] = {
    "purged-sessions.json": _purged_sessions,
    "episodes.*": _episodes,
    "usage.*": _usage,
    "tally.*": _tally,
    "suggestions.json": _suggestions,
    "suggestions-by-user/*.json": _suggestions,
    "learn-*": _bookmarks,
}
