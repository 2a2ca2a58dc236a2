"""Setting a shared playbook's status, through the same gate as every other decision."""

from typing import Annotated

from pydantic import Field
from starlette.requests import Request
from starlette.responses import Response

from refl.api import in_force
from refl.errors import BadInput, Blocked, Conflict, ReflError
from refl.serve import deciding
from refl.serve.discretion import status_of
from refl.serve.errors import Refusal, refusal_of
from refl.serve.reflexio import records
from refl.serve.reflexio.calls import Answer, Lenient, done, not_done, router_of
from refl.serve.reviewers import AsDecider, Review
from refl.store.change import Change

router = router_of("operator")


class Update(Lenient):
    agent_playbook_id: Annotated[int, Field(ge=0)]
    playbook_status: records.Status


@router.put("/update_agent_playbook_status", response_model=Answer)
def update_status(body: Update, review: AsDecider, request: Request) -> Response:
    """Approve, reject or reopen exactly the content that this id was given out for.

    Rejecting an approved playbook rolls it back. An edit gives a playbook a new id.
    """
    try:
        change = review.change(records.id_of(body.agent_playbook_id))
        if not records.is_agent_playbook(change):
            return not_done("That is no shared playbook. Review it on the page, or by /v1/changes.")
        return _set(review, change, body.playbook_status)
    except (Refusal, BadInput, Blocked, Conflict) as error:
        return not_done(str(refusal_of(error, request)))


def _set(review: Review, change: Change, wanted: records.Status) -> Response:
    if change.approval:
        return _set_approved(review, change, wanted)
    if status_of(change) == wanted:
        return done(f"It was already {wanted}.")
    if wanted == "rejected":
        deciding.reject(review, change.id, None)
        return done("Rejected.")
    if change.rejection:
        reopened = review.store.reopen(change.id)
        if [each.id for each in reopened.staged] != [change.id]:
            return not_done("The store has changed since. List the pending playbooks again.")
    if wanted == "pending":
        return done("Pending again.")
    result = deciding.approve(review, {change.id: change.sha256}, None)[change.id]
    if isinstance(result, ReflError):
        raise result
    return done("Approved.")


def _set_approved(review: Review, change: Change, wanted: records.Status) -> Response:
    if change.reverted_by and wanted == "rejected":
        return done("It was already rolled back.")
    if change.reverted_by:
        return not_done(f"It was rolled back. To stage it: POST /v1/changes/{change.id}/reopen.")
    if not in_force.is_in_force(review.store, change):
        return not_done("It has been changed or removed since. List the playbooks again.")
    if wanted == "approved":
        return done("It was already approved.")
    if wanted == "pending":
        (again,) = review.store.take_back(change.id, reviewer=review.caller.name)
        return done(f"Rolled back, and pending as {records.number_of(again.id)}.")
    if not review.store.rollback(change.id, reviewer=review.caller.name).change:
        return not_done("Its undo had to be merged with later changes, and waits for review.")
    return done("Rolled back.")
