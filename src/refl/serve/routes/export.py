"""A user's export."""

from typing import Any

from pydantic import Field
from starlette.responses import Response

from refl.serve.fields import Name
from refl.serve.guard import router_for
from refl.serve.replies import reply
from refl.serve.reviewers import AsReviewer
from refl.serve.shapes import Shape

router = router_for("reviewer", prefix="/v1/users", tags=["Users"])
_Records = list[dict[str, Any]]


class Export(Shape):
    user: str
    entries: _Records = Field(description="Those in force.")
    approved: _Records = Field(description="Every approved change to their entries, newest first.")
    pending: _Records
    rejected: _Records
    replaced: _Records = Field(description="Changes as they were before an edit or a refresh.")
    suggestions: _Records
    quoted: _Records = Field(description="Their words, where a shared change quotes them.")
    sessions: _Records = Field(description="The recorded turns, as transcripts.")
    histories: _Records = Field(description="Conversations as an SDK keeps them.")
    evaluations: _Records = Field(description="How each session was judged.")
    jobs: _Records = Field(description="Published sessions, with the transcript until learned.")
    counts: _Records = Field(description="What the report counts of their sessions.")


@router.get("/{user:path}/export", response_model=Export)
def export(user: Name, review: AsReviewer) -> Response:
    """All that is kept of a user, in one answer. For a user with nothing, every list is empty."""
    exported = review.store.export_user(review.user(user) or user)
    return reply(exported, headers={"Cache-Control": "no-store"})
