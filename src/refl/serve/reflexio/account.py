"""Erasing a user, and the call by which a client checks its key."""

from starlette.responses import Response

from refl.serve.agents import AsAgent
from refl.serve.erasing import erase_user
from refl.serve.fields import Name
from refl.serve.reflexio.calls import Answer, Lenient, done, not_done, not_supported, router_of
from refl.serve.reviewers import AsDecider

for_reviewers, for_either = router_of("reviewer"), router_of("either")
routers = [for_reviewers, for_either]


class Clearing(Lenient):
    user_id: Name


@for_reviewers.post("/clear_user_data", response_model=Answer)
def clear_user_data(body: Clearing, review: AsDecider) -> Response:
    """Erase a user, as `DELETE /v1/users/{user}` does. The message says what remains."""
    user = review.user(body.user_id) or body.user_id
    if names := body.unknown():
        return not_done(not_supported(names))
    erased = erase_user(review, user)
    counts = {
        "interactions": erased.turns,
        "requests": erased.jobs,
        "entries": erased.entries,
        "unapproved": erased.changes + erased.suggestions,
    }
    return done(*erased.remains, deleted_counts=counts)


@for_either.get("/whoami", response_model=Answer)
async def whoami(call: AsAgent) -> Response:
    """The key's role, and the kind of state."""
    storage = "postgres" if call.service.layout.database else "sqlite"
    role = f"This key has the role {call.caller.role}."
    return done(role, org_id="refl", storage_type=storage, storage_configured=True)
