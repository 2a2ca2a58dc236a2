"""The inbox as files in local state: one self-contained file for each change."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from refl.errors import BadInput
from refl.store import files, limits, receipts, records
from refl.store.change import Change
from refl.store.inbox.interface import (
    SHELVES,
    Loaded,
    Shelf,
    WholeInbox,
    encoded,
    gone,
    if_damaged,
    oldest_first,
)

if TYPE_CHECKING:
    from refl.store.inbox.cached_catalog import CachedCatalog

CATALOG = "inbox-1.sqlite"


class EmbeddedInbox(WholeInbox):
    @cached_property
    def catalog(self) -> CachedCatalog:  # type: ignore[override]
        from refl.store.inbox.cached_catalog import CachedCatalog  # the hook does not need it

        return CachedCatalog(self._layout.state / CATALOG, self.load)

    def close(self) -> None:
        if "catalog" in vars(self):
            self.catalog.close()

    def ids(self, shelf: Shelf = "inbox") -> list[str]:
        try:
            names = os.listdir(self._layout.state / shelf)
        except FileNotFoundError:
            return []
        return sorted(name.removesuffix(".json") for name in names if name.endswith(".json"))

    def has(self, id: str, shelf: Shelf = "inbox") -> bool:
        return os.path.basename(id) == id and os.path.lexists(self._file(id, shelf))

    def load(self, id: str, shelf: Shelf = "inbox") -> Change:
        file, next_step = self._file(id, shelf), if_damaged(id, shelf)
        try:
            with records.reading(file, next_step):
                if not file.is_file():
                    raise ValueError("it is not a file")
                limits.require_size(file, file.stat().st_size, limits.RECORD_BYTES, next_step)
                data = file.read_bytes()
        except BadInput:
            if os.path.lexists(file):
                raise
            raise gone(id) from None
        return self._decoded(id, data, file, shelf)

    def load_all(self, shelf: Shelf = "inbox") -> Loaded:
        return self.load_each(self.ids(shelf), shelf)

    def load_each(self, ids: Sequence[str], shelf: Shelf = "inbox") -> Loaded:
        changes, damaged = [], []
        for id in ids:
            try:
                changes.append(self.load(id, shelf))
            except BadInput as error:
                if self.has(id, shelf):  # else another process just took it
                    damaged.append(error)
        return oldest_first(changes), damaged

    def add(self, change: Change, shelf: Shelf = "inbox") -> None:
        with self._changing(change.id):
            files.write(self._file(change.id, shelf), encoded(change))

    def amend(self, change: Change) -> None:
        id = change.id
        with self._changing(id):
            if not self.has(id):
                return
            files.write(self._file(id), encoded(change))
            is_set_aside = self.has(id, "rejected") or self.has(id, "replaced")
            if is_set_aside or (self._layout.root / receipts.path_of(id)).exists():
                self._file(id).unlink(missing_ok=True)

    def move(self, id: str, to: Shelf, source: Shelf = "inbox") -> None:
        with self._changing(id):
            (self._layout.state / to).mkdir(parents=True, exist_ok=True)
            try:
                os.replace(self._file(id, source), self._file(id, to))
            except FileNotFoundError:
                raise gone(id) from None

    def discard(self, id: str) -> None:
        with self._changing(id):
            self._file(id).unlink(missing_ok=True)

    def remove(self, *ids: str) -> None:
        with self._changing(*ids):
            for id in ids:
                for shelf in SHELVES:
                    self._file(id, shelf).unlink(missing_ok=True)
                self._reason_file(id).unlink(missing_ok=True)

    def erase(self, id: str) -> None:
        files.write(self._file(id, "purged"), b"")
        self.remove(id)

    def rejection_reason(self, id: str) -> str | None:
        file = self._reason_file(id)
        return file.read_text("utf-8", "replace") if file.is_file() else None

    def reasons(self) -> dict[str, str]:
        ids = sorted(file.stem for file in self._layout.state.glob("rejected/*.txt"))
        return {id: reason for id in ids if (reason := self.rejection_reason(id))}

    def set_reason(self, id: str, reason: str | None) -> None:
        if reason == self.rejection_reason(id):
            return
        with self._changing():
            if reason:
                files.write(self._reason_file(id), reason.encode(errors="replace"))
            else:
                self._reason_file(id).unlink(missing_ok=True)

    def at_once(self) -> AbstractContextManager[object]:
        return nullcontext()

    def _changing(self, *ids: str) -> AbstractContextManager[object]:
        is_in_use = "catalog" in vars(self) or (self._layout.state / CATALOG).exists()
        return self.catalog.following(*ids) if is_in_use else nullcontext()

    def _file(self, id: str, shelf: Shelf = "inbox") -> Path:
        return self._layout.state / shelf / f"{id}.json"

    def _reason_file(self, id: str) -> Path:
        return self._file(id, "rejected").with_suffix(".txt")
