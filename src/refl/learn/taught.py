"""The lessons that one store has in force, as things that a person may say again."""

from contextlib import closing
from datetime import date, datetime
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from refl.claims.relation import is_alike, relate
from refl.errors import BadInput
from refl.learn.restating import likeness
from refl.learn.tones import Saying
from refl.notices import notify
from refl.propose.workspace import Workspace
from refl.recall.index import ApprovedEntries
from refl.recall.table import Among, Indexed, scopes_of
from refl.store.change import Change, Evidence
from refl.store.entry_types import traits_of
from refl.store.ledger import Ledger

NEARLY_ALL = 0.75  # a likeness that needs no tone

_MOST_CANDIDATES, _MOST_QUOTES = 6, 5


class Audience(NamedTuple):
    """Whose session it is, and every name of its project."""

    user: str | None
    projects: tuple[str, ...]


class Taught(NamedTuple):
    id: str
    text: str
    since: float  # when it was approved in these words, or in words like them
    quotes: list[str]  # how the person put it, where a model or a reviewer has worded it anew
    evidence: list[Evidence]  # of all its versions

    def likeness(self, sayings: list[Saying]) -> float:
        if (found := likeness(self.text, sayings)) or not sayings:
            return found
        # A quote may hold more than the lesson, so only nearly all of it counts.
        found = max((likeness(each, sayings) for each in self.quotes), default=0)
        return found if found >= NEARLY_ALL and not self.is_denied_by(sayings[0].text) else 0

    def is_denied_by(self, text: str) -> bool:
        return relate(self.text, text) == "contradicts"

    def was_made_of(self, session: str, turn: str, text: str) -> bool:
        return any(
            each.session == session and each.turn in (turn, None) and each.quote in text
            for each in self.evidence
        )


class TaughtIn:
    def __init__(self, workspace: Workspace, entries: ApprovedEntries) -> None:
        self.layout, self._ledger, self._entries = workspace.layout, workspace.ledger, entries
        self._loaded: dict[int, Taught | None] = {}

    @cached_property
    def began(self) -> float:
        """Nothing said before the store's first approval is a repeat."""
        if not self._entries.count():
            return float("inf")
        with closing(Ledger(self.layout)) as whole:
            return _seconds(whole.select("SELECT min(time) FROM receipts", ())[0][0])

    def near(self, terms: list[str], audience: Audience) -> list[Taught]:
        among = _memories_of(audience)
        found = self._entries.matching(terms, among, _MOST_CANDIDATES, strict=False)[0]
        return list(filter(None, map(self._taught, found)))

    def at(self, path: str, audience: Audience) -> Taught | None:
        found = self._entries.where("path", [path], _memories_of(audience))
        return self._taught(found[0]) if found else None

    def _taught(self, entry: Indexed) -> Taught | None:
        if entry.row not in self._loaded:
            try:
                self._loaded[entry.row] = self._load(entry)
            except BadInput as error:  # a count is not worth failing `learn` for
                self._loaded[entry.row] = None
                notify(f"Repeats of {entry.id} are not counted: {error}")
        return self._loaded[entry.row]

    def _load(self, entry: Indexed) -> Taught | None:
        is_over = entry.expires and entry.expires < date.today().isoformat()
        is_a_lesson = traits_of(entry.type).is_claim and not entry.signature
        if is_over or not is_a_lesson or not (text := self._entries.text(entry)):
            return None
        changes = [self._ledger.load(id) for id in reversed(self._ledger.history(entry.path))]

        def said_it(change: Change) -> bool:
            earlier = change.text or ""
            return change.kind != "forget" and (earlier == text or is_alike(earlier, text))

        lasting = [changes[0], *takewhile(said_it, changes[1:])]
        quotes = dict.fromkeys(each.quote for change in lasting for each in change.evidence)
        return Taught(
            entry.id,
            text,
            min(_seconds(each.approval.time) for each in lasting if each.approval),
            [each for each in quotes if each != text][:_MOST_QUOTES],
            [each for change in changes for each in change.evidence],
        )


def _seconds(time: str) -> float:
    return datetime.fromisoformat(time).timestamp()


def _memories_of(audience: Audience) -> Among:
    return Among(scopes_of(audience.user), (None, *audience.projects), skills=False)
