"""Approving exactly what a reviewer read, and rejecting. One decision is a batch of one."""

from collections.abc import Mapping

from refl.errors import Blocked, NotFound, ReflError, WrongState
from refl.review.approve import Approvals
from refl.serve.errors import Refusal, not_found
from refl.serve.reviewers import Review, is_whole_id
from refl.store.change import Change


def approve(
    review: Review, hashes: Mapping[str, str | None], reason: str | None
) -> dict[str, Change | ReflError]:
    """For each id, given with the sha256 that was read, the approved change or why it is not."""
    shown = {id: sha256 for id, sha256 in hashes.items() if sha256 and is_whole_id(id)}
    done, caller = Approvals(), review.caller
    if shown:
        done = review.own.approve_each(
            list(shown), shown=shown, reviewer=caller.name, reason=reason, via=caller.via
        )
    approved = {change.id: change for change in done.approved}
    return {
        id: approved.get(id) or _why_not(review, id, sha256, done.failed.get(id))
        for id, sha256 in hashes.items()
    }


def reject(review: Review, id: str, reason: str | None) -> None:
    if not is_whole_id(id):
        raise not_found("change")
    try:
        review.own.reject(id, reason=reason)
    except (NotFound, WrongState):
        review.pending(id)  # says the same, with the change as it is now
        raise


def _why_not(review: Review, id: str, sha256: str | None, error: ReflError | None) -> ReflError:
    """The library's refusal, with the change as it is now and a next step in this API's terms."""
    try:
        change = review.pending(id)
    except ReflError as refusal:
        return refusal
    if sha256 != change.sha256 or not error:
        problem = f"That is not the sha256 of {id}" if sha256 else "Approval needs a sha256"
        return review.conflict("sha256", change, problem, "Read the change, and send its `sha256`.")
    if change.stale:
        problem = f"{id} is stale: what it changes has changed since"
        next_step = f"POST /v1/changes/{id}/refresh, and read the result."
        return review.conflict("stale", change, problem, next_step)
    if isinstance(error, Blocked):
        next_step = "Edit or reject it, or say in `reason` why it is safe."
        return Refusal(422, error.problem, next_step, code="blocked", change=review.in_full(change))
    return error
