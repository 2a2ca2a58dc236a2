"""Finding approved changes a page at a time, as the inbox's catalog finds the others."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from refl.errors import BadInput
from refl.store import receipts
from refl.store.inbox.cards import searchable
from refl.store.inbox.catalog import Found
from refl.store.ledger import Ledger
from refl.store.reader import Reader
from refl.store.records import MALFORMED

_PLACE = "r.time || ' ' || r.id"
_IN_FOLDER = "f.path BETWEEN ? || '/' AND ? || '0'"  # the character after the slash
_HAS_FILE = "EXISTS (SELECT 1 FROM files f INDEXED BY files_by_id WHERE f.id = r.id AND {})"
_FOLDERS = {"memory": "memories", "skill": "skills"}


@dataclass(frozen=True)
class Approved:
    """Which are meant. With `owner` or `session`, the others cost nothing."""

    root: Path
    ledger: Ledger
    owner: str | None = None  # a named user's folder, in which all of a change's files are
    session: str | None = None
    kind: str | None = None
    words: Sequence[str] = ()  # each is part of its summary or id

    def cards(self, after: str, limit: int) -> list[Found]:
        """Newest first."""
        if not self.words:
            return self._select(after, limit)
        return [each for each in self._with_words if not after or each.place < after][:limit]

    def count(self) -> int:
        if self.words:
            return len(self._with_words)
        source, values = self._from()
        return int(self.ledger.select(f"SELECT count(*) {source}", values)[0][0])

    @cached_property
    def _with_words(self) -> list[Found]:
        """Read from the receipts. In the cache, words would outlast a purge on another machine."""
        words, cards = list(map(searchable, self.words)), self._select("", -1)
        contents = Reader(self.root).read(receipts.path_of(each.id) for each in cards)
        found = []
        for card, (path, content) in zip(cards, contents, strict=True):
            with suppress(BadInput, *MALFORMED):  # `verify` reports a damaged receipt
                record = json.loads(content[0] if content else receipts.read(self.root, path))
                text = f"{card.id} {record['summary']}".casefold()
                if all(word in text for word in words):
                    found.append(card)
        return found

    def _select(self, after: str, limit: int) -> list[Found]:
        source, values = self._from()
        if after:
            source += f" AND r.time <= ? AND {_PLACE} < ?"
            values += [after.rpartition(" ")[0], after]
        query = f"SELECT r.id, {_PLACE}, '' {source} ORDER BY r.time DESC, r.id DESC LIMIT ?"
        return list(map(Found._make, self.ledger.select(query, [*values, limit])))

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
        return f"FROM receipts r WHERE {' AND '.join(conditions)}", values
