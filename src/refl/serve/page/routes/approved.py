"""What is in force, and the history."""

from collections.abc import Iterator
from typing import Annotated, Literal

from fastapi import Query
from starlette.responses import Response

from refl.formats.memory import folder_for
from refl.serve.errors import not_found
from refl.serve.fields import Name
from refl.serve.page import entries
from refl.serve.page.briefs import Json
from refl.serve.page.receipts import ledgers, page_of
from refl.serve.page.routes.common import OfUser, Search, matches, review_router
from refl.serve.paging import Paged
from refl.serve.replies import reply
from refl.serve.reviewers import AsReviewer, is_whole_id
from refl.store.change import Change
from refl.store.ledger import Ledger

router = review_router()
_FOLDERS = {None: None, "memory": "memories", "skill": "skills"}


@router.get("/entries")
def in_force(
    review: AsReviewer,
    page: Paged,
    user: OfUser = None,
    kind: Literal["memory", "skill"] | None = None,
    q: Search = None,
) -> Response:
    """Memories and skills, each under the id of its latest change. A page may be short."""
    own = (user := review.user(user)) and folder_for(user)

    def rows_of(ledger: Ledger, change: Change) -> Iterator[Json]:
        for place in entries.places_of(ledger, change):
            is_meant = all(place.startswith(f"{each}/") for each in (own, _FOLDERS[kind]) if each)
            if not is_meant or ledger.touching(place)[0] != change.id:
                continue
            entry = entries.as_approved(ledger, change, place)
            has_expired = entry and entry.entry and entry.entry.expired
            if entry and not has_expired and matches(q, change.id, place, entry.summary):
                yield entries.row(review, change, place, entry)

    return page_of(review, page, own or _FOLDERS[kind], rows_of)


@router.get("/entries/{id}")
def entry(
    id: str,
    review: AsReviewer,
    path: Annotated[str | None, Query(description="If the change touched several.")] = None,
) -> Response:
    """The entry that an approved change touched, as it is now, with its history."""
    with ledgers(review) as found:
        for ledger in (each for each in found if is_whole_id(id) and id in each):
            change = ledger.load(id)
            for place in filter(review.sees_path, entries.places_of(ledger, change)):
                if path in (None, place):
                    return reply(entries.in_full(review, ledger, change, place))
    raise not_found("entry")


@router.get("/history")
def history(
    review: AsReviewer,
    page: Paged,
    user: OfUser = None,
    session: Name | None = None,
    q: Search = None,
) -> Response:
    """Approved changes, newest first."""
    wanted = {"user": review.user(user), "session": session, "words": q}
    found = review.own.changes("approved", **wanted, cursor=page.after, limit=page.limit)
    steps = [entries.step(review, each) for each in found.changes]
    return page.reply(steps, found.next, found.total)
