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
from refl.store.ledger import Ledger
from refl.store.paths import is_memory
from refl.text import split_frontmatter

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

    def is_meant(ledger: Ledger, id: str, place: str) -> bool:
        if not all(place.startswith(f"{each}/") for each in (own, _FOLDERS[kind]) if each):
            return False
        content = ledger.content(entries.main_file(place))
        text = content.data.decode(errors="replace") if content else ""
        words = split_frontmatter(text)[1] if is_memory(place) else f"{place} {text}"
        return matches(q, id, words) and ledger.touching(place)[0] == id

    def rows_of(ledger: Ledger, id: str) -> Iterator[Json]:
        for place in (each for each in entries.places_of(ledger, id) if is_meant(ledger, id, each)):
            change = ledger.load(id, detail=False)
            entry = entries.as_approved(ledger, change, place)
            if entry and not (entry.entry and entry.entry.expired):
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
            for place in filter(review.sees_path, entries.places_of(ledger, id)):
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
