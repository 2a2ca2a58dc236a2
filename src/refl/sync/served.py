"""The approved entries that a connection is given."""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from refl.formats import memory
from refl.formats.entry_list import Form, Served
from refl.propose.workspace import Workspace
from refl.recall.already_read import AlreadyRead
from refl.recall.index import ApprovedEntries
from refl.recall.query import View
from refl.recall.table import Indexed
from refl.store import playbook
from refl.store.entry import Entry
from refl.store.files import path_below
from refl.sync.connection import Connection
from refl.sync.job import Keep
from refl.text import one_line

_MOST_READ = 1000  # for one file; no cap holds more


class Offer:
    """`readers` are the connections that share the file. It gets a user's entries only if all of
    them are that user's, and nothing that all of them read in instruction files."""

    def __init__(
        self,
        entries: ApprovedEntries,
        workspace: Workspace,
        readers: list[Connection],
        keep: Keep,
        file: Path | None = None,
    ) -> None:
        self._entries, self._keep, self._ledger = entries, keep, workspace.ledger
        # A project's files are committed and shared, so they never get one user's entries.
        users = {None if each.project else each.user for each in readers}
        project = _project_of(readers, file)
        user = users.pop() if len(users) == 1 else None
        self._view = View(workspace.root, user, Path(project or workspace.root))
        self._in_one_project = bool(project) and self._view.projects is not None
        self._stated = [
            AlreadyRead(entries.notes, each.agent, each.folder or workspace.root, _block_file(each))
            for each in readers
        ]

    def was_approved(self, entry: Entry) -> bool:
        """Whether an entry had these words before it was changed, forgotten or rolled back."""
        return _words(entry.text) in self._former

    @cached_property
    def _former(self) -> set[str]:
        changes = map(self._ledger.load, self._ledger.ids(limit=_MOST_READ))
        olds = (old.text for change in changes for _, old, _ in change.versions if old)
        return {_words(playbook.as_sentence(text)) for text in olds}

    @cached_property
    def _rows(self) -> list[Indexed]:
        found = self._entries.select(self._entries.in_view(self._view, skills=False))
        return sorted(found, key=lambda each: (-each.pinned, -each.importance, -each.changed))

    def for_form(self, form: Form) -> tuple[list[Served], list[Indexed]]:
        """The most important first, and those that are too far down to be read."""
        rows = [row for row in self._rows if form.takes(row.type, row.scope != memory.SHARED)]
        rows = [row for row in rows if self._keep(row.id)]
        rows = [
            row for row in rows if not all(each.has_where_it_holds(row) for each in self._stated)
        ]
        return list(self._read(rows[:_MOST_READ])), rows[_MOST_READ:]

    def _read(self, rows: list[Indexed]) -> Iterator[Served]:
        for row in rows:
            if text := self._entries.text(row):
                text = playbook.as_sentence(re.sub(r"\r\n?", "\n", text))
                if row.project and not self._in_one_project:
                    name = re.sub(r"^local/(.+)-[0-9a-f]{8}$", r"\1", row.project)
                    text = f"In {name}: " + text.removeprefix(f"In {name}: ")
                yield Served(row.id, row.path, text, row.type, row.changed)


def _project_of(readers: list[Connection], file: Path | None) -> str | None:
    """If they work in different ones, that which holds the file. Any other file is for all."""
    projects = {each.project for each in readers}
    if len(projects) == 1:
        return projects.pop()
    return max(
        (each for each in projects if each and file and path_below(Path(each), file)), default=None
    )


def _block_file(connection: Connection) -> list[Path]:
    return [Path(connection.instructions)] if connection.instructions else []


def _words(text: str) -> str:
    return one_line(re.sub(r"^In \S+: ", "", text))
