"""The lessons in force, each with what was noted of it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from datetime import date
from pathlib import Path
from typing import NamedTuple

from refl.formats.memory import SHARED, lesson_key
from refl.recall.index import ApprovedEntries
from refl.recall.indexing import Indexed
from refl.recall.joined import Joined, shared_key, with_joined
from refl.recall.query import View
from refl.recall.table import Among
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
    events: list[Event]  # of all time


def in_force(
    noted: Mapping[Layout, list[Event]], scope: UserScope | None, folder: Path
) -> list[Listed]:
    """`noted` has the team's store first. With no `scope`, every user's lessons are listed."""

    def rows(entries: ApprovedEntries, view: View) -> list[Indexed]:
        return [
            each
            for each in entries.select(Among(day=date.today().isoformat(), skills=False))
            if each.section
            if not each.project or view.projects is None or each.project in view.projects
            if not scope or scope.has_path(each.path)
        ]

    def read(joined: Joined) -> list[Listed]:
        found = []
        for each in joined.find(rows):
            layout = joined.layout_of(each)
            if joined.text(each) is not None and (content := files.read(layout.root, each.path)):
                found.append(Listed(layout, each, read_entry(content.data, each.path), []))
        return found

    lessons = with_joined(list(noted), None, folder, read)
    _add_events(lessons, noted, folder)
    return lessons


def _add_events(lessons: list[Listed], noted: Mapping[Layout, list[Event]], folder: Path) -> None:
    by_id = {each.indexed.id: each for each in lessons}
    unlisted: dict[str, list[Event]] = defaultdict(list)
    for events in noted.values():
        for each in events:
            (by_id[each.id].events if each.id in by_id else unlisted[each.id]).append(each)
    if len(noted) == 2:
        by_path = {(each.layout, each.indexed.path): each for each in lessons}
        team, own = noted
        for id, path in dict(_shared(list(unlisted), team, own, folder)).items():
            if lesson := by_path.get((team, path)):
                lesson.events.extend(unlisted[id])


def _shared(
    ids: Sequence[str], team: Layout, own: Layout, folder: Path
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
