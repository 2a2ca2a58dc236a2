"""What the person was saying when they taught a lesson, since they may well say it again.

"Never open a draft" is needed at "let's push this", and shares no word with it. These words are
private. They are read from the recorded turns into the index, and are never shown.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from refl.errors import ReflError, Unavailable
from refl.formats import memory
from refl.notices import notify
from refl.recall.table import HAS_AN_OCCASION, OF_THE_OCCASION, Indexed
from refl.recall.terms import terms
from refl.store.layout import Layout
from refl.store.ledger import Ledger

if TYPE_CHECKING:
    from refl.store.change import Evidence

OPENING = 500  # characters of each turn; what follows is mostly pasted
_MOST_TERMS = 30  # of each turn
# Asked of the ledger first, since to read every receipt would slow the filling of a large index.
_ITS_SESSION = (
    "SELECT target FROM links INDEXED BY links_by_id WHERE id = ? AND relation = 'session'"
)


def with_its_occasion(layout: Layout, ledger: Ledger, entry: Indexed) -> Indexed:
    """The row of a memory gets those terms as its body, if the turns are recorded in this store."""
    if entry.is_skill or not ledger.select(_ITS_SESSION, [entry.id]):
        return entry
    try:
        said = _said(layout, ledger, entry)
    except Unavailable:
        raise
    except ReflError as error:
        notify(f"{entry.id} is found by its own words alone: {error}")
        return entry
    own = set(entry.title.split())
    found = dict.fromkeys(term for text in said for term in _first_terms(text, own))
    body = " ".join([HAS_AN_OCCASION, *(OF_THE_OCCASION + term for term in found)])
    return entry._replace(body=body) if found else entry


def _first_terms(text: str, without: set[str]) -> list[str]:
    found = dict.fromkeys(terms(text[:OPENING]))
    return [term for term in found if term not in without][:_MOST_TERMS]


def _said(layout: Layout, ledger: Ledger, entry: Indexed) -> list[str]:
    change = ledger.load(entry.id)
    user = change.entry.user if change.entry else None
    # Only the turns of its own user, or for a shared entry of no user, which all may search.
    if not change.evidence or memory.folder_for(user) != entry.scope:
        return []
    if change.evidence[0].session != change.session:  # a retraction finds lessons by the latter
        return []
    return _prompts_up_to(layout, change.evidence[0], user)


def _prompts_up_to(layout: Layout, evidence: Evidence, user: str | None) -> list[str]:
    """The person's quoted turn and their turn before it."""
    from refl.recall import episodes  # the hook seldom has anything to index
    from refl.text import encodable, one_line

    if not (evidence.session and evidence.turn and episodes.exist(layout)):
        return []
    quote = one_line(encodable(evidence.quote))
    with episodes.opened(layout) as kept:
        sessions = kept.sessions_named(*episodes.part_of(evidence.session, user))
        prompts = [each for one in sessions for each in kept.turns_of(one) if each.role == "user"]
        for place, turn in enumerate(prompts):
            if turn.turn == evidence.turn:
                said = [text for _, text in kept.read(prompts[max(place - 1, 0) : place + 1])]
                if quote in one_line(said[-1]):  # an id may come again with other words
                    return said
    return []
