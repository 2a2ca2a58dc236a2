"""Approved memories, each with the change that gave it its present content."""

from collections.abc import Callable
from contextlib import closing
from datetime import UTC, datetime
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from refl.api.base import Base
from refl.formats import memory
from refl.recall.query import View
from refl.recall.table import Indexed
from refl.store import receipts
from refl.store.change import Change
from refl.store.entry import Entry
from refl.store.layout import Layout
from refl.store.ledger import Ledger


class InForce(NamedTuple):
    layout: Layout
    row: Indexed
    text: str

    @property
    def entry(self) -> Entry:
        """With those of its fields that the index has."""
        row = self.row
        return Entry(
            self.text, row.type, project=row.project, expires=row.expires, pinned=bool(row.pinned)
        )

    @property
    def approved_at(self) -> datetime:
        return datetime.fromtimestamp(self.row.changed, UTC)

    @property
    def version(self) -> str:
        """The id of the first change that wrote exactly this content."""
        return _first_writer(self.layout, self.row.id, self.row.path, self.row.sha256)


def newest(store: Base, is_wanted: Callable[[InForce], bool], most: int) -> list[InForce]:
    """Of the bound user's own memories, or with no user of the shared ones."""
    with store._users_workspace() as workspace, workspace.entries() as entries:
        among = entries.in_view(View(store.root, store.user, store.root), skills=False)
        rows = entries.select(among._replace(scopes=(memory.folder_for(store.user),)))
        texts = ((row, entries.text(row)) for row in sorted(rows, key=lambda row: -row.changed))
        found = (InForce(workspace.layout, row, text) for row, text in texts if text is not None)
        return list(islice(filter(is_wanted, found), most))


def is_in_force(store: Base, change: Change) -> bool:
    """Whether its files are as it left them."""
    with store._users_workspace() as workspace:
        return all(workspace.ledger.state(file.path) == file.after for file in change.files)


@lru_cache(maxsize=50_000)
def _first_writer(layout: Layout, first: str, path: str, sha256: str) -> str:
    def wrote_it(id: str) -> bool:
        files = receipts.load(layout.root, id, detail=False).files
        return any(each.after.sha256 == sha256 for each in files if each.after)

    if wrote_it(first):  # most entries never change, and the ledger is slow to open
        return first
    with closing(Ledger(layout)) as ledger:
        return next(filter(wrote_it, ledger.history(path)), first)
