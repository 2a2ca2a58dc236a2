"""The receipts, as if other users' did not exist."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from refl.errors import NotFound
from refl.recall.user_scope import UserScope
from refl.store.change import Change
from refl.store.files import Content, FileState
from refl.store.ledger import Ledger, Relation


class UserLedger(Ledger):
    """It has no database of its own, so a lookup that is not scoped here fails and cannot leak."""

    def __init__(self, whole: Ledger, scope: UserScope) -> None:
        self._whole, self._scope = whole, scope

    def sync(self) -> None:
        self._whole.sync()

    def __contains__(self, id: str) -> bool:
        return bool(self.paths_of([id]))

    def paths_of(self, ids: Collection[str]) -> dict[str, list[str]]:
        found = self._whole.paths_of(ids).items()
        own = ((id, list(filter(self._scope.has_path, paths)), paths) for id, paths in found)
        # A purge leaves a change no files, and so no owner.
        return {id: seen for id, seen, paths in own if seen or not paths}

    def ids(self, prefix: str = "", limit: int | None = None) -> list[str]:
        return self._seen(self._whole.ids(prefix))[:limit]

    def load(self, id: str, *, detail: bool = True) -> Change:
        if id not in self:
            raise NotFound(f"No approved change has the id {id!r}", "`refl log` lists them.")
        change = self._whole.load(id, detail=detail)
        own = tuple(file for file in change.files if self._scope.has_path(file.path))
        if own == change.files:
            return change
        # A group rollback can span several users' entries.
        hashes = {state.sha256 for file in own for state in (file.before, file.after) if state}
        blobs = {sha256: data for sha256, data in change.blobs.items() if sha256 in hashes}
        return replace(change, files=own, blobs=blobs, summary="", evidence=(), warnings=())

    def linked(self, relation: Relation, target: str) -> list[str]:
        return self._seen(self._whole.linked(relation, target))

    def undone(self, owners: Sequence[str] | None = None) -> dict[str, str]:
        found = self._whole.undone(owners or self._scope.owners)
        return {id: found[id] for id in self._seen(list(found))}

    def undone_by(self, id: str) -> str | None:
        return self._whole.undone_by(id) if id in self else None

    def touching(self, place: str) -> list[str]:
        return self._seen(self._whole.touching(place)) if self._scope.has_path(place) else []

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

    def _seen(self, ids: list[str]) -> list[str]:
        seen = self.paths_of(ids)
        return [id for id in ids if id in seen]
