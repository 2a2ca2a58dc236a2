"""Erasing a user."""

from typing import Annotated

from fastapi import Query
from starlette.responses import Response

from refl.serve.erasing import Erasure, erase_user
from refl.serve.fields import Body, Name
from refl.serve.guard import router_for
from refl.serve.replies import reply
from refl.serve.reviewers import AsDecider

router = router_for("reviewer", prefix="/v1/users", tags=["Users"])


@router.delete("/{user:path}", response_model=Erasure)
def erase(
    user: Name,
    review: AsDecider,
    dry_run: Annotated[bool, Query(description="Only count what would go.")] = False,
    _: Body | None = None,  # so that a `dry_run` in the body is refused, and not ignored
) -> Response:
    """Erase a user's entries, changes, turns and queued sessions, for good.

    Git's history keeps what was approved, and the user's keys still hold: `remains` says so.
    """
    return reply(erase_user(review, review.user(user) or user, dry_run).model_dump())
