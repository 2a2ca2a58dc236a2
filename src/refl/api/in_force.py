"""Approved memories, each with the change that gave it its present content."""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from itertools import islice
from typing import NamedTuple

from refl.api.base import Base
from refl.formats import memory
from refl.recall.query import View
from refl.store.change import Change
from refl.store.entry import Entry
from refl.store.ledger import Ledger


class InForce(NamedTuple):
    id: str  # its first change, as in a search
    path: str
    entry: Entry
    change: Change

    @property
    def approved_at(self) -> datetime:
        assert self.change.approval
        return datetime.fromisoformat(self.change.approval.time)


def at_paths(store: Base, paths: Iterable[str]) -> list[InForce]:
    """Without skills, and without what has left since it was found."""
    with store._users_workspace() as workspace:
        return list(_in_force(workspace.ledger, paths))


def newest(store: Base, is_wanted: Callable[[InForce], bool], most: int) -> list[InForce]:
    """Of the bound user's own memories, or with no user of the shared ones."""
    with store._users_workspace() as workspace, workspace.entries() as entries:
        among = entries.in_view(View(store.root, store.user, store.root), skills=False)
        rows = entries.select(among._replace(scopes=(memory.folder_for(store.user),)))
        paths = [row.path for row in sorted(rows, key=lambda row: -row.changed)]
        return list(islice(filter(is_wanted, _in_force(workspace.ledger, paths)), most))


def _in_force(ledger: Ledger, paths: Iterable[str]) -> Iterator[InForce]:
    for path in filter(memory.folder_of, paths):
        if entry := ledger.entry(path):
            history = ledger.history(path)
            yield InForce(history[0], path, entry, _writer(ledger, path, history))


def _writer(ledger: Ledger, path: str, history: list[str]) -> Change:
    """A rollback that restores earlier content did not write it."""
    state = ledger.state(path)
    changes = [ledger.load(id, detail=False) for id in reversed(history)]
    writers = (
        change
        for change in changes
        if change.kind != "rollback"
        and any(file.path == path and file.after == state for file in change.files)
    )
    return next(writers, changes[0])
