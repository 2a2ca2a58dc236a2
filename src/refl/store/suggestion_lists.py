"""Where suggestions are kept: one record for each owner, as a file or as a row."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from refl.store import files, locks, postgres, records
from refl.store.layout import Layout
from refl.store.owners import EVERYONE

IF_DAMAGED = "Delete it. Only suggestions are lost."
SHARED_FILE, USERS_FOLDER = "suggestions.json", "suggestions-by-user"
SCHEMA = postgres.Schema(
    "suggestions", ["CREATE TABLE suggestions (owner text PRIMARY KEY, record bytea NOT NULL)"]
)


class SuggestionLists(ABC):
    def __init__(self, layout: Layout) -> None:
        self._layout = layout

    @abstractmethod
    def read(self, owners: Collection[str] | None, holding: bytes = b"") -> dict[str, bytes]:
        """Those of these owners, or of all, that hold these bytes; by what to call each."""

    @abstractmethod
    def write(self, owner: str, data: bytes | None) -> None:
        """Under the lock. None deletes it."""

    @abstractmethod
    def locked(self) -> AbstractContextManager[None]: ...


def suggestion_lists(layout: Layout) -> SuggestionLists:
    return _Rows(layout) if layout.database else _Files(layout)


class _Files(SuggestionLists):
    def read(self, owners: Collection[str] | None, holding: bytes = b"") -> dict[str, bytes]:
        if owners is None:
            wanted = [self._file(EVERYONE), *self._layout.state.glob(f"{USERS_FOLDER}/*.json")]
        else:
            wanted = list(map(self._file, owners))
        found = {}
        for file in sorted(wanted, reverse=True):
            with records.reading(file, IF_DAMAGED), suppress(FileNotFoundError):
                if holding in (data := file.read_bytes()):
                    found[str(file)] = data
        return found

    def write(self, owner: str, data: bytes | None) -> None:
        if data is None:
            self._file(owner).unlink(missing_ok=True)
        else:
            files.write(self._file(owner), data, locked=True)

    def locked(self) -> AbstractContextManager[None]:
        return locks.holding(self._layout.state / "suggestions.lock")

    def _file(self, owner: str) -> Path:
        if owner == EVERYONE:
            return self._layout.state / SHARED_FILE
        return self._layout.state / USERS_FOLDER / f"{files.sha256(owner.encode())[:32]}.json"


class _Rows(SuggestionLists):
    def read(self, owners: Collection[str] | None, holding: bytes = b"") -> dict[str, bytes]:
        query = "SELECT owner, record FROM suggestions WHERE position(%s IN record) > 0"
        values: list[object] = [holding]
        if owners is not None:
            query, values = f"{query} AND owner = ANY(%s)", [holding, list(owners)]
        with postgres.connection(self._layout, SCHEMA) as db:
            rows = db.execute(f"{query} ORDER BY owner", values, prepare=False).fetchall()
        return {f"The row {owner!r} of refl.suggestions": data for owner, data in rows}

    def write(self, owner: str, data: bytes | None) -> None:
        with postgres.transaction(self._layout, SCHEMA) as db:
            db.execute("DELETE FROM suggestions WHERE owner = %s", [owner], prepare=False)
            if data is not None:
                db.execute("INSERT INTO suggestions VALUES (%s, %s)", [owner, data])

    def locked(self) -> AbstractContextManager[None]:
        busy = "Another process is updating the suggestions"
        return postgres.holding(self._layout, "suggestions", busy=busy)
