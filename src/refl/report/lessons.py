"""The lessons in force, and which of them a count belongs to."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from refl.formats.memory import SHARED, lesson_key
from refl.recall.events import Noted
from refl.recall.index import ApprovedEntries
from refl.recall.joined import Joined, shared_key
from refl.recall.query import View
from refl.recall.table import Among, Indexed, scopes_of
from refl.recall.tally import Event
from refl.recall.user_scope import UserScope
from refl.store import files
from refl.store.entry import Entry, read_entry
from refl.store.layout import Layout
from refl.store.ledger import Ledger
from refl.store.project import names_of


class Listed(NamedTuple):
    layout: Layout
    indexed: Indexed
    entry: Entry
    served: int  # sessions, in the report's period
    events: list[Event]  # the others of that period


class InForce:
    def __init__(
        self, layouts: Sequence[Layout], joined: Joined, scope: UserScope | None, folder: Path
    ) -> None:
        """`layouts` has the team's store first. With no `scope`, it has every user's lessons."""
        self._layouts, self._joined, self._folder = layouts, joined, folder
        scopes = scopes_of(scope.user) if scope else None
        among = Among(scopes, day=date.today().isoformat(), skills=False)

        def rows(entries: ApprovedEntries, view: View) -> list[Indexed]:
            return [
                each
                for each in entries.select(among)
                if each.section
                if not each.project or view.projects is None or each.project in view.projects
            ]

        self.rows = joined.find(rows)
        self.ids = {each.id for each in self.rows}

    def read(self, indexed: Indexed, served: int, events: list[Event]) -> Listed | None:
        """None if its file is not what was approved."""
        layout = self._joined.layout_of(indexed)
        if self._joined.text(indexed) is None:
            return None
        content = files.read(layout.root, indexed.path)
        entry = content and read_entry(content.data, indexed.path)
        return Listed(layout, indexed, entry, served, events) if entry else None

    @cached_property
    def ever_noted(self) -> set[str]:
        """The ids that have a count of any time and any user, under their own id or an earlier."""
        return self._noted_ids | set(self.later_ids.values())

    @cached_property
    def later_ids(self) -> dict[str, str]:
        """For each of a person's entries that the team has by now, the id of the team's copy."""
        if len(self._layouts) == 1:
            return {}
        team, own = self._layouts
        unlisted = self._noted_ids - self.ids
        ids = {each.path: each.id for each in self.rows if self._joined.layout_of(each) == team}
        copies = dict(_shared(unlisted, team, own, self._folder))
        return {id: ids[path] for id, path in copies.items() if path in ids}

    @cached_property
    def _noted_ids(self) -> set[str]:
        return {id for layout in self._layouts for id in Noted(layout).lessons()}


def _shared(
    ids: Iterable[str], team: Layout, own: Layout, folder: Path
) -> Iterator[tuple[str, str]]:
    """Those of a person's entries that the team has by now, each with the path of its copy."""
    projects = None, *names_of(folder)
    with closing(Ledger(team)) as teams, closing(Ledger(own)) as owns:
        for id in filter(owns.__contains__, ids):
            keys = []
            for path in owns.load(id, detail=False).paths[:1]:
                for change in map(owns.load, owns.history(path)):
                    keys += [shared_key(id, f.after.sha256) for f in change.files if f.after]
                    keys += [lesson_key(change.text or "", SHARED, each) for each in projects]
            for copy in (each for key in keys for each in teams.linked("lesson", key)):
                yield from ((id, p) for p in teams.load(copy, detail=False).paths if teams.state(p))
