"""Finding approved changes a page at a time, as the inbox's catalog finds the others."""

from collections.abc import Sequence
from typing import NamedTuple

from refl.store.inbox.cards import searchable
from refl.store.inbox.catalog import Found
from refl.store.ledger import Ledger

_PLACE = "r.time || ' ' || r.id"
_IN_FOLDER = "f.path BETWEEN ? || '/' AND ? || '0'"  # the character after the slash
_HAS_FILE = "EXISTS (SELECT 1 FROM files f INDEXED BY files_by_id WHERE f.id = r.id AND {})"
_FOLDERS = {"memory": "memories", "skill": "skills"}


class Approved(NamedTuple):
    """Which are meant. With `owner` or `session`, the others cost nothing."""

    ledger: Ledger
    owner: str | None = None  # a named user's folder, in which all of a change's files are
    session: str | None = None
    kind: str | None = None
    words: Sequence[str] = ()  # each is part of its summary or id

    def cards(self, after: str, limit: int) -> list[Found]:
        """Newest first."""
        source, values = self._from()
        if after:
            source += f" AND r.time <= ? AND {_PLACE} < ?"
            values += [after.rpartition(" ")[0], after]
        query = f"SELECT r.id, {_PLACE}, '' {source} ORDER BY r.time DESC, r.id DESC LIMIT ?"
        return list(map(Found._make, self.ledger.select(query, [*values, limit])))

    def count(self) -> int:
        source, values = self._from()
        return int(self.ledger.select(f"SELECT count(*) {source}", values)[0][0])

    def _from(self) -> tuple[str, list[object]]:
        conditions = ["true"]
        values: list[object] = []
        if self.owner:
            conditions.append(f"r.id IN (SELECT id FROM files f WHERE {_IN_FOLDER})")
            conditions.append("NOT " + _HAS_FILE.format(f"NOT {_IN_FOLDER}"))
            values += [self.owner] * 4
        if self.session is not None:
            conditions.append("r.id IN (SELECT id FROM links WHERE relation = ? AND target = ?)")
            values += ["session", self.session]
        if self.kind is not None:  # an adopted edit is also a change of what was edited
            adopted = _HAS_FILE.format(_IN_FOLDER)
            conditions.append(f"(r.kind = ? OR r.kind = 'adopt' AND {adopted})")
            values += [self.kind, *[_FOLDERS.get(self.kind)] * 2]
        for word in self.words:
            conditions.append("instr(r.id || ' ' || r.words, ?)")
            values.append(searchable(word))
        return f"FROM receipts r WHERE {' AND '.join(conditions)}", values
