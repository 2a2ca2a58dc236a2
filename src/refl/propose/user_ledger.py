"""The receipts, as if other users' did not exist."""

from dataclasses import replace

from refl.errors import BadInput
from refl.recall.user_scope import UserScope
from refl.store.change import Change
from refl.store.files import Content, FileState
from refl.store.ledger import Ledger, Relation


class UserLedger(Ledger):
    """It has no database of its own, so a lookup that is not scoped here fails and cannot leak."""

    def __init__(self, whole: Ledger, scope: UserScope) -> None:
        self._whole, self._scope = whole, scope
        self._is_seen: dict[str, bool] = {}

    def sync(self) -> None:
        self._whole.sync()

    def __contains__(self, id: str) -> bool:
        return id in self._whole and self._sees(id)

    def ids(self, prefix: str = "", limit: int | None = None) -> list[str]:
        return list(filter(self._sees, self._whole.ids(prefix)))[:limit]

    def load(self, id: str, *, detail: bool = True) -> Change:
        if not self._sees(id):
            raise BadInput(f"No approved change has the id {id!r}", "`refl log` lists them.")
        change = self._whole.load(id, detail=detail)
        own = tuple(file for file in change.files if self._scope.has_path(file.path))
        if own == change.files:
            return change
        # A group rollback can span several users' entries.
        hashes = {state.sha256 for file in own for state in (file.before, file.after) if state}
        blobs = {sha256: data for sha256, data in change.blobs.items() if sha256 in hashes}
        return replace(change, files=own, blobs=blobs, summary="", evidence=(), warnings=())

    def linked(self, relation: Relation, target: str) -> list[str]:
        return list(filter(self._sees, self._whole.linked(relation, target)))

    def undone(self) -> dict[str, str]:
        return {id: rollback for id, rollback in self._whole.undone().items() if id in self}

    def touching(self, place: str) -> list[str]:
        found = self._whole.touching(place) if self._scope.has_path(place) else []
        return list(filter(self._sees, found))

    def approved(self, folder: str = "") -> dict[str, FileState]:
        found = self._whole.approved(folder)
        return {path: state for path, state in found.items() if self._scope.has_path(path)}

    def diverged(self) -> set[str]:
        return set(filter(self._scope.has_path, self._whole.diverged()))

    def heads(self, path: str) -> list[str]:
        return self._whole.heads(path) if self._scope.has_path(path) else []

    def history(self, path: str) -> list[str]:
        return self._whole.history(path) if self._scope.has_path(path) else []

    def state(self, path: str) -> FileState | None:
        return self._whole.state(path) if self._scope.has_path(path) else None

    def content(self, path: str) -> Content | None:
        return self._whole.content(path) if self._scope.has_path(path) else None

    def _sees(self, id: str) -> bool:
        if id not in self._is_seen:
            paths = self._whole.load(id, detail=False).paths  # a purge leaves none, and no owner
            self._is_seen[id] = not paths or any(map(self._scope.has_path, paths))
        return self._is_seen[id]
