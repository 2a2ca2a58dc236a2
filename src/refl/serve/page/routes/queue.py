"""The queue, a batch from it, and taking a decision back."""

from typing import Annotated, Literal

from pydantic import Field
from starlette.responses import Response

from refl.api.store_pair import StorePair
from refl.review.subjects import OTHER, by_subject
from refl.serve.errors import Refusal
from refl.serve.fields import Body, Name
from refl.serve.page.briefs import Json, brief
from refl.serve.page.routes.changes import newest
from refl.serve.page.routes.common import BATCH, OfUser, Search, review_router
from refl.serve.paging import Paged
from refl.serve.replies import reply
from refl.serve.reviewers import AsDecider, AsReviewer, Review
from refl.store.change import Change

router = review_router()


class Batch(Body):
    ids: Annotated[list[Name], Field(min_length=1, max_length=BATCH)]


@router.get("/queue")
def queue(
    review: AsReviewer,
    page: Paged,
    status: Literal["pending", "rejected"] = "pending",
    user: OfUser = None,
    kind: Name | None = None,
    session: Name | None = None,
    audience: Literal["private", "shared"] | None = None,
    q: Search = None,
) -> Response:
    """Best supported first. A queue that fits one page is grouped by subject, as in a terminal."""
    store = review.own
    if audience and isinstance(store, StorePair) and store.team:
        if audience == "private" and not store.together.has_own:
            return page.of([])
        store = store.team if audience == "shared" else store.own()
    elif audience:
        raise Refusal(422, "There is one store here, and so one audience", "Leave that filter out.")
    wanted = {"user": review.user(user), "kind": kind, "session": session, "words": q}
    found = store.changes(status, **wanted, cursor=page.after, limit=page.limit)
    if status == "pending" and not page.after and not found.next:
        return page.reply(_grouped(review, found.changes), None, found.total)
    return page.reply([brief(review, each) for each in found.changes], found.next, found.total)


@router.post("/read-again")
def read_again(batch: Batch, review: AsReviewer, replay: bool = False) -> Response:
    """Each change read and scanned again: its newest version, or null if it is gone."""
    replayer = review.store.replayer() if replay else None
    found = (newest(review, each) for each in batch.ids)
    return reply([each and brief(review, each, replayer) for each in found])


@router.post("/take-back")
def take_back(batch: Batch, review: AsDecider) -> Response:
    """Make approved or rejected changes pending again, and give their ids.

    The approvals are rolled back as one commit, and their changes get new ids.
    """
    store, changes = review.own, [review.change(id) for id in dict.fromkeys(batch.ids)]
    if undone := next((each for each in changes if each.reverted_by), None):
        raise Refusal(409, f"{undone.id} is already rolled back", "Reopen it from the history.")
    approved = [each.id for each in changes if each.approval]
    again = store.take_back(*approved, reviewer=review.caller.name) if approved else []
    again += [store.reopen(each.id).staged[0] for each in changes if each.rejection]
    again += [each for each in changes if not each.approval and not each.rejection]
    return reply([each.id for each in again])


def _grouped(review: Review, changes: list[Change]) -> list[Json]:
    groups = by_subject(changes)
    is_lone = [group.heading for group in groups] == [OTHER]  # that heading would say nothing
    return [
        brief(review, change) | {"heading": None if is_lone else heading}
        for heading, members in groups
        for change in members
    ]
