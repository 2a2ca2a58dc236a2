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

_AT_FIRST = 500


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
        self._scopes = scopes_of(scope.user) if scope else None
        if len(layouts) == 1:  # it may be large, so its rows are read only when they are listed
            self.ids = joined.first.entries.table.lesson_ids(self._among(joined.first.view))
        else:
            self.ids = [each.id for each in self._rows]

    def with_ids(self, ids: list[str]) -> Iterator[Indexed]:
        """In that order. It reads a few at first, and then ever more at once."""
        ids, size = list(dict.fromkeys(ids)), _AT_FIRST
        while ids:
            places = {id: place for place, id in enumerate(ids[:size])}
            ids, size = ids[size:], size * 4
            yield from sorted(self._find(list(places)), key=lambda each: places[each.id])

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
        unlisted = self._noted_ids.difference(self.ids)
        ids = {each.path: each.id for each in self._rows if self._joined.layout_of(each) == team}
        copies = dict(_shared(unlisted, team, own, self._folder))
        return {id: ids[path] for id, path in copies.items() if path in ids}

    @cached_property
    def _rows(self) -> list[Indexed]:
        return self._find(None)

    def _find(self, ids: list[str] | None) -> list[Indexed]:
        def rows(entries: ApprovedEntries, view: View) -> list[Indexed]:
            among = self._among(view)
            found = entries.select(among) if ids is None else entries.where("id", ids, among)
            return [each for each in found if each.section]

        return self._joined.find(rows)

    def _among(self, view: View) -> Among:
        projects = None if view.projects is None else (None, *view.projects)
        return Among(self._scopes, projects, date.today().isoformat(), skills=False)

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
