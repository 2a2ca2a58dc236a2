"""The report, with what the page's charts and figures need."""

from typing import Annotated

from fastapi import Query
from starlette.responses import Response

from refl.api.store_pair import StorePair
from refl.report.caveats import first_steps, known_counts, not_counted, serving_is_counted
from refl.serve.fields import Name
from refl.serve.page.routes.common import OfUser, review_router
from refl.serve.replies import reply
from refl.serve.reviewers import AsReviewer

router = review_router()
When = Annotated[Name | None, Query(description="A day, or a span back such as 30d.")]
_MOST_LESSONS, _MOST_ADVICE = 200, 8


@router.get("/report")
def report(
    review: AsReviewer, since: When = None, until: When = None, user: OfUser = None
) -> Response:
    """The counts of `refl report`, with the lessons that matter most. Null is "not counted"."""
    store, own = review.store, review.caller.user
    folder = store.together.folder if isinstance(store, StorePair) else store.root
    limit = None if own else _MOST_LESSONS  # a user's own must not lose their place to shared ones
    found = store.report(since, until, review.user(user), project=folder, limit=limit)
    lessons = [each for each in found.lessons if not own or each.user == own]
    summaries = {each.id: each.summary for each in lessons}
    advice = [vars(e) | {"summary": summaries[e.id]} for e in found.advice if e.id in summaries]
    names, serving = ("served", "stopped", "corrected_again"), serving_is_counted(found)
    return reply(
        {
            "in_force": len(lessons) + found.lessons_left_out,
            "sessions_served": found.sessions_served if serving else None,
            "stopped": found.stopped if serving else None,
            "asked": found.asked,
            "warned": found.warned,
            "repeats": sum(each.repeats for each in found.weeks) if found.sessions_read else None,
            "not_counted": list(not_counted(found)),
            "weeks": found.weeks,
            "lessons": [
                vars(each) | dict(zip(names, known_counts(each, found), strict=True))
                for each in lessons[:_MOST_LESSONS]
            ],
            "advice": advice[:_MOST_ADVICE],
            "first_steps": list(first_steps(found)) if isinstance(store, StorePair) else [],
            "more_advice": len(advice[_MOST_ADVICE:]),
        }
    )
