"""Deciding changes, and making other versions of them."""

from typing import Annotated, Any

from pydantic import FailFast, Field
from starlette.requests import Request
from starlette.responses import Response

from refl.errors import ReflError
from refl.serve import deciding, shapes
from refl.serve.discretion import change_json, staging_json
from refl.serve.errors import Refusal, refusal_of
from refl.serve.fields import Body, Name, Reason
from refl.serve.guard import router_for
from refl.serve.replies import reply
from refl.serve.reviewers import AsDecider
from refl.store.limits import SKILL_FILE_BYTES

router = router_for("reviewer", prefix="/v1", tags=["Review"])
Sha256 = Annotated[str | None, Field(description="Of the change, as it was read. Else 409.")]


class Approval(Body):
    sha256: Sha256 = None
    reason: Annotated[Reason, Field(description="For the receipt. A blocker needs one.")] = None


class Rejection(Body):
    reason: Reason = None


class Edit(Body):
    text: Annotated[str, Field(min_length=1, max_length=SKILL_FILE_BYTES)]
    file: Annotated[Name | None, Field(description="By default the memory, or SKILL.md.")] = None


class OneApproval(Body):
    id: Name
    sha256: Sha256 = None


class OneRejection(Rejection):
    id: Name


class Batch(Body):
    approve: Annotated[tuple[OneApproval, ...], FailFast()] = ()
    reject: Annotated[tuple[OneRejection, ...], FailFast()] = ()
    reason: Annotated[Reason, Field(description="For the receipt of each approval.")] = None


@router.post("/changes/{id}/approve", response_model=shapes.Approved)
def approve(id: str, review: AsDecider, body: Approval | None = None) -> Response:
    """Commit a change exactly as it was read. The receipt names the key's owner.

    A 409 has the change as it is now in `change`, and its `error` is `sha256`, `stale`, `replaced`
    or `decided`. With a blocking finding and no `reason`, it is 422 and `blocked`.
    """
    body = body or Approval()
    result = deciding.approve(review, {id: body.sha256}, body.reason)[id]
    if isinstance(result, ReflError):
        raise result
    return reply({"approved": [change_json(result, review.caller)], "failed": []})


@router.post("/changes/{id}/reject", response_model=shapes.Rejected)
def reject(id: str, review: AsDecider, body: Rejection | None = None) -> Response:
    """Set a change aside. The lesson is not proposed again."""
    deciding.reject(review, id, body.reason if body else None)
    return reply({"rejected": [id]})


@router.post("/decisions", response_model=shapes.Decisions)
def decide(batch: Batch, review: AsDecider, request: Request) -> Response:
    """Approve several changes as one commit, and reject others. Each can fail alone."""
    ids = [each.id for each in batch.approve] + [each.id for each in batch.reject]
    if len(ids) > (most := review.service.limits.batch):
        raise Refusal(413, f"A batch has at most {most:,} decisions", "Send it in parts.")
    if not ids or len(set(ids)) < len(ids):
        problem = "The batch names a change twice" if ids else "The batch is empty"
        raise Refusal(422, problem, "Name each change once, under `approve` or `reject`.")

    def failure(id: str, error: ReflError) -> dict[str, Any]:
        return {"id": id, "status": "failed"} | refusal_of(error, request).to_json()

    results, commit = [], None
    hashes = {each.id: each.sha256 for each in batch.approve}
    for id, result in deciding.approve(review, hashes, batch.reason).items():
        if isinstance(result, ReflError):
            results.append(failure(id, result))
        else:
            results.append({"id": id, "status": "approved", "commit": (commit := result.commit)})
    for each in batch.reject:
        try:
            deciding.reject(review, each.id, each.reason)
            results.append({"id": each.id, "status": "rejected"})
        except ReflError as error:
            results.append(failure(each.id, error))
    return reply({"results": results, "commit": commit})


@router.post("/changes/{id}/edit", response_model=shapes.Staging)
def edit(id: str, body: Edit, review: AsDecider) -> Response:
    """Replace a pending change by one with this text. That has a new id, and needs approval."""
    result = review.own.edit(review.pending(id).id, body.text, body.file, editor=review.caller.name)
    return reply(staging_json(result, review.caller))


@router.post("/changes/{id}/refresh", response_model=shapes.Staging)
def refresh(id: str, review: AsDecider) -> Response:
    """Replace a stale change by one that fits the store as it is now."""
    return reply(staging_json(review.own.refresh(review.pending(id).id), review.caller))


@router.post("/changes/{id}/reopen", response_model=shapes.Staging)
def reopen(id: str, review: AsDecider) -> Response:
    """Make a rejected or a rolled-back change pending again."""
    change = review.change(id)
    if not change.rejection and not change.reverted_by:
        problem = f"{id} is {'in force' if change.approval else 'still pending'}"
        raise review.conflict("conflict", change, problem, "Name a rejected or rolled-back one.")
    return reply(staging_json(review.own.reopen(id), review.caller))


@router.post("/changes/{id}/rollback", response_model=shapes.Rollback)
def rollback(id: str, review: AsDecider) -> Response:
    """Undo an approved change, as a new commit. Later changes stay.

    An undo that had to be merged with later changes is text that nobody has read, so it is only
    staged: `status` is then `staged`, and the change is still in force.
    """
    change, caller = review.change(id), review.caller
    if not change.approval:
        problem, next_step = f"{id} was never approved", "Only what is in force can be undone."
        raise review.conflict("conflict", change, problem, next_step)
    result = review.own.rollback(id, reviewer=caller.name)
    if result.change:
        status, message = "rolled_back", f"Rolled back {id}, by {result.change.id}."
    else:
        waiting = (result.staged or result.skipped)[0].id
        status = "staged"
        message = f"Not rolled back yet: the undo was merged with later changes. Review {waiting}."
    return reply(
        staging_json(result, caller)
        | {
            "status": status,
            "message": message,
            "change": result.change and change_json(result.change, caller),
            "merged_with": result.merged_with,
            "derived": [change_json(each, caller) for each in result.derived],
        }
    )
