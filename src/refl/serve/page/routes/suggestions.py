"""Lessons that were too unsure to stage."""

from dataclasses import replace
from typing import Annotated

from pydantic import Field
from starlette.responses import Response

from refl.propose.suggestions import Suggestion, near_id
from refl.review.listing import narrowed
from refl.serve.errors import not_found
from refl.serve.fields import Body, Name
from refl.serve.page.briefs import Json, brief
from refl.serve.page.routes.common import OfUser, Search, matches, review_router
from refl.serve.page.turns import turn, turns_around
from refl.serve.paging import Paged
from refl.serve.replies import reply
from refl.serve.reviewers import AsDecider, AsReviewer, Review
from refl.store.limits import MEMORY_BYTES

router = review_router()


class Wording(Body):
    text: Annotated[str | None, Field(min_length=1, max_length=MEMORY_BYTES)] = None


@router.get("/suggestions")
def suggestions(
    review: AsReviewer,
    page: Paged,
    user: OfUser = None,
    kind: Name | None = None,
    session: Name | None = None,
    q: Search = None,
) -> Response:
    """First those that were said in most sessions, then the likeliest."""
    found = [
        each
        for each in review.store.suggestions(review.user(user))
        if matches(q, each.id, each.text) and narrowed([each.draft], None, kind, session)
    ]
    # A count would skip as many as were taken since. If the cursor's own was, the list restarts.
    start = next((at for at, each in enumerate(found) if each.id == page.after), 0)
    shown, rest = found[start : start + page.limit], found[start + page.limit :]
    rows = [_brief(review, each) for each in shown]
    return page.reply(rows, rest[0].id if rest else None, len(found))


@router.get("/suggestions/{id}")
def in_full(id: str, review: AsReviewer) -> Response:
    """A suggestion, with the turns around its first quote."""
    found = _suggestion(review, id)
    draft = found.draft
    quotes = [vars(each).copy() for each in draft.evidence]
    for quote, evidence in zip(quotes[:1], draft.evidence, strict=False):
        before = [turn("assistant", found.before, None, is_before=True)] if found.before else []
        quote["turns"] = turns_around(review, draft, evidence) or before
    return reply(_brief(review, found) | {"text": found.text, "quotes": quotes})


@router.post("/suggestions/{id}/take")
def take(id: str, review: AsDecider, wording: Wording | None = None) -> Response:
    """Stage a suggestion, in its own words or as `text`. It still needs approval."""
    text, editor = wording.text if wording else None, review.caller.name
    result = review.store.take_suggestion(_suggestion(review, id).id, text, editor=editor)
    change = next((brief(review, review.change(each.id)) for each in result.staged), None)
    return reply({"change": change, "skipped": [vars(each) for each in result.skipped]})


@router.post("/suggestions/{id}/drop")
def drop(id: str, review: AsDecider) -> Response:
    """Delete a suggestion. It is not offered again."""
    return reply({"dropped": review.store.drop_suggestion(_suggestion(review, id).id).id})


def _suggestion(review: Review, id: str) -> Suggestion:
    """With the store that it would go to."""
    user = review.caller.user
    for store in (review.store.as_user(user) if user else review.store)._in_view():
        with store._users_workspace() as workspace:
            found = next((each for each in near_id(workspace, id) if each.id == id), None)
        if found and review.sees(found.draft):
            return replace(found, draft=replace(found.draft, store=store.root))
    raise not_found("suggestion", "It may have been taken or dropped.")


def _brief(review: Review, suggestion: Suggestion) -> Json:
    return brief(review, suggestion.draft) | {"id": suggestion.id}
