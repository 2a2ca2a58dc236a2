"""Reading changes."""

from typing import Annotated, Literal

from fastapi import Query
from starlette.responses import Response

from refl.serve import limits, shapes
from refl.serve.discretion import change_json
from refl.serve.fields import Name
from refl.serve.guard import router_for
from refl.serve.paging import Paged
from refl.serve.replies import reply
from refl.serve.reviewers import AsReviewer

router = router_for("reviewer", prefix="/v1/changes", tags=["Review"])


@router.get("", response_model=list[shapes.Change])
def list_changes(
    review: AsReviewer,
    page: Paged,
    status: Literal["pending", "approved", "rejected"] = "pending",
    user: Annotated[Name | None, Query(description="Only this user's.")] = None,
    kind: Annotated[Name | None, Query(description="A change's kind, or a memory's type.")] = None,
    session: Annotated[Name | None, Query(description="Only from this session.")] = None,
    q: Annotated[
        str | None, Query(max_length=limits.NAME, description="Only with all of these words.")
    ] = None,
) -> Response:
    """Pending changes, best supported first, as `refl pending` lists them.

    Rejected and approved ones come newest first. Of those approved, `q` searches the summary.
    """
    found = review.own.changes(
        status,
        user=review.user(user),
        kind=kind,
        session=session,
        words=q,
        cursor=page.after,
        limit=page.limit,
    )
    changes = [change_json(each, review.caller) for each in found.changes]
    return page.reply(changes, found.next, found.total)


@router.get("/{id}", response_model=shapes.ChangeInFull)
def show(id: str, review: AsReviewer) -> Response:
    """A change with its diff and its rules, as `refl diff` gives it.

    If it was edited or refreshed, the 404 has its newest version as `change`.
    """
    return reply(review.in_full(review.change(id)))


@router.get("/{id}/editable", response_model=shapes.Editable)
def editable(
    id: str,
    review: AsReviewer,
    file: Annotated[Name | None, Query(description="By default the memory, or SKILL.md.")] = None,
) -> Response:
    """The text that an edit would replace. Where it conflicts with the store, it has both sides."""
    path, text = review.own.editable(review.pending(id).id, file)
    return reply({"file": path, "text": text})
