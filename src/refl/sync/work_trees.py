"""Merging the databases that were gathered from single work trees into the repository's own."""

import json
import shutil
from collections.abc import Callable
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path

from refl.errors import ReflError
from refl.formats.transcripts.model import Transcript, Turn
from refl.learn.locks import learn_lock
from refl.notices import notify
from refl.propose import suggestions
from refl.propose.workspace import Workspace
from refl.recall import episodes, events, usage
from refl.recall.embedded.turns import EmbeddedTurns
from refl.recall.history import History
from refl.recall.turns import Recorded
from refl.store import files, records
from refl.store.layout import Layout
from refl.store.work_trees import GATHERED


def merge_gathered(workspace: Workspace) -> None:
    """A file goes once it is merged. One that cannot be read stays, and is told of."""
    with learn_lock(workspace):
        for folder in sorted(workspace.layout.state.glob(f"{GATHERED}/*")):
            source = workspace.layout._replace(moved_state=folder)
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
    with episodes.opened(source) as db:
        turns = EmbeddedTurns(db, None)
        sessions = groupby(turns.select("1"), lambda each: (each.session, each.user, each.project))
        for (session, user, project), own in sessions:
            said = [_turn(each, turns.text(each.row)) for each in own]
            address = f"https://{project}" if project else None  # which gives the same name again
            piece = Transcript("refl", session, user or None, said, repository=address)
            episodes.record(workspace.layout, piece)
        conversations = db.execute("SELECT DISTINCT session, user FROM history").fetchall()
    for key in conversations:
        earlier = History(source, *key)
        History(workspace.layout, *key).add([item for _, item in earlier.items(None)])
        earlier.clear()  # so that an interrupted merge does not add them twice


def _turn(recorded: Recorded, text: str) -> Turn:
    time = recorded.timestamp or datetime.fromtimestamp(recorded.time, UTC).isoformat()
    return Turn(recorded.turn, recorded.role, text, recorded.name, time)


def _usage(source: Layout, workspace: Workspace) -> None:
    for key, use in usage.counts(source).items():
        usage.note(workspace.layout, [key] * use.times, use.last)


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
    "tally.*": lambda source, workspace: events.merge(source, workspace.layout),
    "suggestions.json": _suggestions,
    "learn-*": _bookmarks,
}
