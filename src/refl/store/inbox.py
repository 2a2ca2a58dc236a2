"""Pending changes, one self-contained file each, and the ones that were rejected or replaced."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Literal

from refl.errors import BadInput
from refl.store import files, limits, receipts, records
from refl.store.change import Change
from refl.store.layout import Layout

# `purged` holds empty files, which tell that a change was erased and not lost.
Shelf = Literal["inbox", "rejected", "replaced", "purged"]
SHELVES: tuple[Shelf, ...] = ("inbox", "rejected", "replaced")


class Inbox:
    def __init__(self, layout: Layout) -> None:
        self._root, self._state = layout.root, layout.state

    def ids(self, shelf: Shelf = "inbox") -> list[str]:
        try:
            names = os.listdir(self._state / shelf)
        except FileNotFoundError:
            return []
        return sorted(name.removesuffix(".json") for name in names if name.endswith(".json"))

    def has(self, id: str, shelf: Shelf = "inbox") -> bool:
        return self._file(id, shelf).exists()

    def add(self, change: Change, shelf: Shelf = "inbox") -> None:
        record = records.head(change) | records.detail(change)
        record["provisional"] = change.provisional
        files.write(self._file(change.id, shelf), records.dump(record))

    def amend(self, change: Change) -> None:
        """Save a pending change's new evidence or warnings, unless it was decided meanwhile."""
        if not self.has(change.id):
            return
        self.add(change)
        is_set_aside = self.has(change.id, "rejected") or self.has(change.id, "replaced")
        if is_set_aside or (self._root / receipts.path_of(change.id)).exists():
            self.discard(change.id)

    def load(self, id: str, shelf: Shelf = "inbox") -> Change:
        file = self._file(id, shelf)
        next_step = f"Set it aside with `refl reject {id}`." if shelf == "inbox" else "Delete it."
        with records.reading(file, next_step):
            if not file.is_file():
                raise ValueError("it is not a file")
            limits.require_size(file, file.stat().st_size, limits.RECORD_BYTES, next_step)
            record = records.load(file.read_bytes(), file)
            change = records.parse_detail(records.parse_head(record), record)
            if change.id != id:
                raise ValueError("its content does not match its name")
        return replace(change, provisional=bool(record.get("provisional")), store=self._root)

    def load_all(self, shelf: Shelf = "inbox") -> tuple[list[Change], list[BadInput]]:
        """The readable changes, oldest first, and an error for each damaged file."""
        changes, damaged = [], []
        for id in self.ids(shelf):
            try:
                changes.append(self.load(id, shelf))
            except BadInput as error:
                if os.path.lexists(self._file(id, shelf)):  # else another process just took it
                    damaged.append(error)
        return sorted(changes, key=lambda change: change.created), damaged

    def move(self, id: str, to: Shelf, source: Shelf = "inbox") -> None:
        (self._state / to).mkdir(exist_ok=True)
        os.replace(self._file(id, source), self._file(id, to))

    def rejection_reason(self, id: str) -> str | None:
        file = self.reason_file(id)
        return file.read_text("utf-8", "replace") if file.is_file() else None

    def discard(self, id: str) -> None:
        self._file(id).unlink(missing_ok=True)

    def erase(self, id: str) -> None:
        files.write(self._file(id, "purged"), b"")
        for shelf in SHELVES:
            self._file(id, shelf).unlink(missing_ok=True)
        self.reason_file(id).unlink(missing_ok=True)

    def _file(self, id: str, shelf: Shelf = "inbox") -> Path:
        return self._state / shelf / f"{id}.json"

    def reason_file(self, id: str) -> Path:
        return self._file(id, "rejected").with_suffix(".txt")
