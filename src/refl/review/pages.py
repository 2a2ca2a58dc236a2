"""The queue and the log a page at a time, at a cost that other users' changes do not add to.

A page begins after a place in the order, and not at a count. So deciding changes while reading
the pages makes none of the others be skipped or shown twice.
"""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from refl.errors import BadInput
from refl.formats.memory import folder_for
from refl.notices import notify
from refl.propose.workspace import Workspace
from refl.review import listing
from refl.store.change import Change
from refl.store.inbox import Shelf, Wanted
from refl.store.inbox.catalog import Catalog, Found
from refl.store.ledger_search import Approved
from refl.text import encodable

STATES = ("pending", "rejected", "approved")
MOST_ON_A_PAGE = 1000
_MOST_WORDS = 32
_SHELVES: dict[str, Shelf] = {"pending": "inbox", "rejected": "rejected"}


@dataclass(frozen=True)
class Page:
    changes: list[Change]
    total: int  # on all pages
    next: str | None  # the cursor of the page that follows

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"changes": [each.to_json() for each in self.changes]}


class Filter(NamedTuple):
    state: str = "pending"
    user: str | None = None
    kind: str | None = None
    session: str | None = None
    words: str | None = None

    def check(self) -> None:
        if self.state not in STATES:
            raise BadInput(f"There is no state {self.state!r}", f"Give {' or '.join(STATES)}.")
        if self.kind is not None and self.state == "approved":
            listing.require_kind(self.kind, listing.KINDS)  # a receipt does not name the type
        elif self.kind is not None:
            listing.require_kind(self.kind)
        if len(self._words) > _MOST_WORDS:
            raise BadInput(f"A search has over {_MOST_WORDS} words", "Leave some out.")

    def list_in(self, workspace: Workspace) -> "Approved | _Shelved":
        owner = None if self.user is None else folder_for(self.user)
        if self.state == "approved":
            session = self.session and encodable(self.session)
            return Approved(
                workspace.root, workspace.ledger, owner, session, self.kind, self._words
            )
        wanted = Wanted(
            _SHELVES[self.state], [owner] if owner else None, None, self.kind, self._words
        )
        if self.session is not None:
            wanted = wanted._replace(link=("session", self.session))
        return _Shelved(workspace.whole_inbox.catalog, wanted)

    @property
    def _words(self) -> list[str]:
        return (self.words or "").split()


@dataclass(frozen=True)
class _Shelved:
    catalog: Catalog
    wanted: Wanted

    def cards(self, after: str, limit: int) -> list[Found]:
        return self.catalog.cards(self.wanted, after, limit)

    def count(self) -> int:
        return self.catalog.count(self.wanted)


def page(workspaces: Sequence[Workspace], wanted: Filter, cursor: str | None, limit: int) -> Page:
    """Pending changes come best supported first, and the others newest first."""
    wanted.check()
    if not 1 <= limit <= MOST_ON_A_PAGE:
        raise BadInput(f"A page cannot hold {limit} changes", f"Give 1 to {MOST_ON_A_PAGE}.")
    after = _place_in(cursor, wanted.state) if cursor else ""
    lists = {workspace: wanted.list_in(workspace) for workspace in workspaces}
    found = [(card, of) for of, each in lists.items() for card in each.cards(after, limit + 1)]
    found.sort(key=lambda pair: pair[0].place, reverse=wanted.state != "pending")
    shown = found[:limit]
    changes = {
        change.id: change
        for each in workspaces
        for change in _loaded(each, wanted.state, [card.id for card, of in shown if of is each])
    }
    return Page(
        [changes.pop(card.id) for card, _ in shown if card.id in changes],
        sum(each.count() for each in lists.values()),
        _cursor(wanted.state, shown[-1][0].place) if len(found) > limit else None,
    )


def _loaded(workspace: Workspace, state: str, ids: list[str]) -> list[Change]:
    if state == "approved":
        return listing.approved(workspace, ids)
    changes, damaged = workspace.whole_inbox.load_each(ids, _SHELVES[state])
    for error in damaged:
        notify(str(error))
    as_listed = listing.as_pending if state == "pending" else listing.as_rejected
    return [as_listed(workspace, each) for each in changes]


def _cursor(state: str, place: str) -> str:
    return base64.urlsafe_b64encode(f"{state} {place}".encode()).decode().rstrip("=")


def _place_in(cursor: str, state: str) -> str:
    try:
        of, _, place = base64.urlsafe_b64decode(f"{cursor}==").decode().partition(" ")
    except ValueError:
        of = place = ""
    if of != state or not place or "\0" in place:
        raise BadInput("That cursor is not of this list", "Begin again at the first page.")
    return place
