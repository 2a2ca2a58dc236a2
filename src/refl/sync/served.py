"""The approved entries that a connection is given."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path

from refl.formats import memory
from refl.formats.entry_list import Form, Served
from refl.recall.index import ApprovedEntries, visibility
from refl.recall.indexing import Indexed
from refl.recall.query import View
from refl.store import playbook
from refl.sync.connection import Connection

_ORDER = "ORDER BY pinned DESC, importance DESC, changed DESC"
_MOST_READ = 1000  # for one file; no cap holds more


class Offer:
    def __init__(
        self,
        entries: ApprovedEntries,
        root: Path,
        connection: Connection,
        keep: Callable[..., bool],
    ) -> None:
        self._entries, self._keep = entries, keep
        # A project's files are committed and shared, so they never get one user's entries.
        user = None if connection.project else connection.user
        self._view = View(root, user, Path(connection.project or root))
        self._in_one_project = bool(connection.project) and self._view.projects is not None

    @cached_property
    def _rows(self) -> list[Indexed]:
        condition, values = visibility(self._view)
        return self._entries.select(f"path GLOB 'memories/*' AND {condition} {_ORDER}", *values)

    def for_form(self, form: Form) -> tuple[list[Served], list[Indexed]]:
        """The most important first, and those that are too far down to be read."""
        rows = [row for row in self._rows if form.takes(row.type, row.scope != memory.SHARED)]
        rows = [row for row in rows if self._keep(row.id)]
        return list(self._read(rows[:_MOST_READ])), rows[_MOST_READ:]

    def _read(self, rows: list[Indexed]) -> Iterator[Served]:
        for row in rows:
            if text := self._entries.text(row):
                text = playbook.as_sentence(re.sub(r"\r\n?", "\n", text))
                if row.project and not self._in_one_project:
                    name = re.sub(r"^local/(.+)-[0-9a-f]{8}$", r"\1", row.project)
                    text = f"In {name}: " + text.removeprefix(f"In {name}: ")
                yield Served(row.id, row.path, text, row.type, row.changed)
