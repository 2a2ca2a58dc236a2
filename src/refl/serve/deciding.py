"""Approving exactly what a reviewer read, and rejecting. One decision is a batch of one."""

from collections.abc import Mapping

from refl.errors import Blocked, ReflError
from refl.serve.errors import Refusal
from refl.serve.reviewers import Review
from refl.store.change import Change


def approve(
    review: Review, hashes: Mapping[str, str | None], reason: str | None
) -> dict[str, Change | ReflError]:
    """For each id, given with the sha256 that was read, the approved change or why it is not."""
    results: dict[str, Change | ReflError] = {}
    for id, sha256 in hashes.items():
        if refusal := _objection(review, id, sha256):
            results[id] = refusal
    if ids := [id for id in hashes if id not in results]:
        caller = review.caller
        done = review.store.approve_each(ids, reviewer=caller.name, reason=reason, via=caller.via)
        results |= {change.id: change for change in done.approved}
        for id, error in done.failed.items():
            # Another process, or an earlier change of this batch, may have come in between.
            results[id] = _objection(review, id, hashes[id]) or _explained(review, id, error)
    return {id: results[id] for id in hashes}


def reject(review: Review, id: str, reason: str | None) -> None:
    review.pending(id)
    try:
        review.store.reject(id, reason=reason)
    except ReflError:
        review.pending(id)  # says so if another process has just decided it
        raise


def _objection(review: Review, id: str, sha256: str | None) -> Refusal | None:
    try:
        change = review.pending(id)
    except Refusal as refusal:
        return refusal
    if sha256 != change.sha256:
        problem = f"That is not the sha256 of {id}" if sha256 else "Approval needs a sha256"
        return review.conflict("sha256", change, problem, "Read the change, and send its `sha256`.")
    if change.stale:
        problem = f"{id} is stale: what it changes has changed since"
        next_step = f"POST /v1/changes/{id}/refresh, and read the result."
        return review.conflict("stale", change, problem, next_step)
    return None


def _explained(review: Review, id: str, error: ReflError) -> ReflError:
    if not isinstance(error, Blocked):
        return error
    next_step = "Edit or reject it, or say in `reason` why it is safe."
    change = review.in_full(review.change(id))
    return Refusal(422, error.problem, next_step, code="blocked", change=change)
