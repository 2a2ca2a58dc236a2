"""Who is reviewing, and how much is waiting."""

from starlette.requests import Request
from starlette.responses import Response

from refl.api.store_pair import StorePair
from refl.serve.page.link import Links
from refl.serve.page.routes.common import BATCH, review_router
from refl.serve.replies import reply
from refl.serve.reviewers import AsReviewer
from refl.store.entry_types import TYPES

router = review_router()


@router.get("/overview")
def overview(review: AsReviewer, request: Request, suggestions: bool = False) -> Response:
    """The reviewer as receipts will name them, and the number of pending changes.

    Counting suggestions compares each with the store, so that is done only if asked for.
    """
    store, caller = review.store, review.caller
    pair = store if isinstance(store, StorePair) else None
    place = pair.together.folder if pair else store.root
    return reply(
        {
            "name": caller.name,
            "user": caller.user,
            "place": None if caller.user else place.name,
            "by_link": Links.of(request.app) is not None,
            "has_two_stores": bool(pair and pair.team),
            "kinds": ["memory", "skill", "forget", "adopt", "rollback", *TYPES],
            "batch": min(BATCH, review.service.limits.batch),
            "pending": review.own.count("pending"),
        }
        | ({"suggestions": len(store.suggestions(caller.user))} if suggestions else {})
    )
