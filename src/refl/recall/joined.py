"""The approved entries of the stores in view, as one collection in which each entry is once."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import cached_property, partial
from itertools import chain, zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from refl.recall import usage
from refl.recall.index import ApprovedEntries, approved_entries, with_sound_caches
from refl.recall.query import View
from refl.recall.table import Indexed
from refl.store.files import sha256
from refl.store.layout import Layout
from refl.store.ledger import Ledger
from refl.store.project import names_of

if TYPE_CHECKING:
    from refl.hosts.interface import Host
    from refl.recall.already_read import AlreadyRead

T = TypeVar("T")
Find = Callable[[ApprovedEntries, View], list[Indexed]]


class Source(NamedTuple):
    layout: Layout
    entries: ApprovedEntries
    view: View
    note_use: Callable[[Iterable[str]], None]


class Joined:
    """Of one store, or of the team's and then the person's own, whose rows are negative here."""

    def __init__(self, sources: list[Source], host: "Host | None" = None) -> None:
        """Nothing is found that `host` reads in its own instruction files."""
        self._sources, self._host = sources, host

    @property
    def first(self) -> Source:
        return self._sources[0]

    def find(self, find: Find) -> list[Indexed]:
        """What is found in each store, by turns."""
        found = [find(each.entries, each.view) for each in self._sources]
        if len(found) == 2:
            own = (each for each in found[1] if not self.team_has(each))
            found[1] = [each._replace(row=-each.row) for each in own]
        every = (each for each in chain.from_iterable(zip_longest(*found)) if each)
        return [each for each in every if not self.host_reads(each)]

    def host_reads(self, entry: Indexed) -> bool:
        return bool(self._already_read and self._already_read.has(entry))

    @cached_property
    def _already_read(self) -> "AlreadyRead | None":
        if not self._host:
            return None
        from refl.recall.already_read import AlreadyRead  # most prompts find no entry

        last = self._sources[-1]  # the person's own, if it is in view, as some of the files are
        return AlreadyRead(last.entries.notes, self._host, last.view.folder)

    def text(self, entry: Indexed) -> str | None:
        return self._source_of(entry).entries.text(entry)

    def doubt(self, entry: Indexed, text: str) -> str | None:
        """Why the entry may be out of date: something that it names has been renamed or is gone."""
        source = self._source_of(entry)
        return source.entries.doubts(source.view).about(entry, text)

    def layout_of(self, entry: Indexed) -> Layout:
        return self._source_of(entry).layout

    def note_use(self, used: list[Indexed]) -> None:
        for source in self._sources:
            keys = [each.usage_key for each in used if self._source_of(each) is source]
            source.note_use(keys)

    def team_has(self, own: Indexed) -> bool:
        """Once it is shared the team's copy counts, so that the team's undo reaches it too."""
        from refl.formats.memory import SHARED, lesson_key

        team = self._sources[0]
        if team.entries.ledger.linked("lesson", shared_key(own.id, own.sha256)):
            return True
        if own.is_skill:
            return bool(team.entries.skill(own.id))
        text = self._sources[1].entries.text(own) or ""
        keys = (lesson_key(text, SHARED, each) for each in (None, *names_of(team.view.folder)))
        ids = [id for key in keys for id in team.entries.ledger.linked("lesson", key)]
        return bool(team.entries.where("id", ids))

    def shared_paths(self) -> set[str]:
        """Of the person's entries that the team has too."""
        return {each.path for each in self._sources[1].entries.select() if self.team_has(each)}

    def at(self, path: str) -> list[Indexed]:
        return [row for each in self._sources for row in each.entries.where("path", [path])]

    def own_at(self, path: str) -> list[Indexed]:
        return self._sources[-1].entries.where("path", [path])

    def _source_of(self, entry: Indexed) -> Source:
        return self._sources[0 if entry.row > 0 else 1]


def shared_key(id: str, file_sha256: str) -> str:
    """Tells which private entry a shared one came from, and nothing about it."""
    return sha256(f"shared {id} {file_sha256}".encode())[:32]


def with_joined(
    layouts: Sequence[Layout],
    user: str | None,
    folder: Path,
    job: Callable[[Joined], T],
    host: "Host | None" = None,
) -> T:
    def attempt(unchecked: Sequence[Layout]) -> T:
        if unchecked:
            return with_sound_caches(unchecked[0], lambda: attempt(unchecked[1:]))
        with _opened(layouts, user, folder) as sources:
            return job(Joined(sources, host))

    return attempt(layouts)


@contextmanager
def _opened(layouts: Sequence[Layout], user: str | None, folder: Path) -> Iterator[list[Source]]:
    with ExitStack() as stack:
        sources = []
        for layout in layouts:
            ledger = stack.enter_context(closing(Ledger(layout)))
            entries = stack.enter_context(approved_entries(layout, ledger))
            view = View(layout.root, user, folder)
            sources.append(Source(layout, entries, view, partial(usage.note, layout)))
        yield sources
