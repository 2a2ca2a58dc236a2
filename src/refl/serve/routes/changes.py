"""Reading and deciding changes."""

from starlette.responses import Response

from refl.review.diff import diff_text
from refl.serve.errors import Refusal
from refl.serve.fields import Body, Name, Reason
from refl.serve.guard import router_for
from refl.serve.paging import Paged
from refl.serve.replies import reply
from refl.serve.reviewers import AsReviewer

router = router_for("reviewer", prefix="/v1/changes", tags=["Review"])


class Approval(Body):
    sha256: Name | None = None
    reason: Reason = None


class Rejection(Body):
    reason: Reason = None


@router.get("")
def list_changes(
    review: AsReviewer,
    page: Paged,
    user: Name | None = None,
    kind: Name | None = None,
    session: Name | None = None,
) -> Response:
    changes = review.store.pending(user=review.user(user), kind=kind, session=session)
    return page.of(list(filter(review.sees, changes)))


@router.get("/{id}")
def show(id: str, review: AsReviewer) -> Response:
    change = review.change(id)
    return reply(change.to_json() | {"diff": diff_text(change), "rules": []})


@router.post("/{id}/approve")
def approve(id: str, review: AsReviewer, body: Approval | None = None) -> Response:
    body = body or Approval()
    if review.change(id).sha256 != body.sha256:
        raise Refusal(409, "That is not this change's sha256", "Read it again.")
    approved = review.store.approve(
        id, reviewer=review.caller.name, reason=body.reason, via=review.caller.via
    )
    return reply({"approved": approved, "failed": []})


@router.post("/{id}/reject")
def reject(id: str, review: AsReviewer, body: Rejection | None = None) -> Response:
    body = body or Rejection()
    return reply({"rejected": review.store.reject(review.change(id).id, reason=body.reason)})


@router.post("/{id}/rollback")
def rollback(id: str, review: AsReviewer) -> Response:
    return reply(review.store.rollback(review.change(id).id, reviewer=review.caller.name))
