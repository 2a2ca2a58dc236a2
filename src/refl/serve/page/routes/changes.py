"""One change in full, and the other versions of it that only the page makes."""

from typing import Annotated

from fastapi import Query
from starlette.responses import Response

from refl.api.store_pair import StorePair
from refl.review import facts
from refl.review.diff import reading_order
from refl.serve.discretion import staging_json
from refl.serve.errors import Refusal, not_found
from refl.serve.page import entries
from refl.serve.page.briefs import Json, brief, discreet, lines_by_rule
from refl.serve.page.diffs import diff_of
from refl.serve.page.receipts import ledgers
from refl.serve.page.routes.common import review_router
from refl.serve.page.turns import turns_around
from refl.serve.replies import reply
from refl.serve.reviewers import AsDecider, AsReviewer, Review
from refl.store.change import Change
from refl.text import as_text

router = review_router()


@router.get("/changes/{id}")
def in_full(id: str, review: AsReviewer) -> Response:
    """All that the page shows of a change. If it was edited or refreshed, of its newest version."""
    if not (change := newest(review, id)):
        raise not_found("change")
    change = discreet(review, change)
    quotes = [vars(each) | {"number": at} for at, each in enumerate(change.evidence)]
    for quote, evidence in zip(quotes[:1], change.evidence, strict=False):
        quote["turns"] = turns_around(review, change, evidence)
    warnings = (facts.without_own_path(each, change) for each in facts.warnings(change))
    record = (*facts.upstream(change), *facts.provenance(change))
    return reply(
        brief(review, change)
        | (_with_history(review, change) if change.approval else _ways(review, change))
        | {
            "files": diff_of(change),
            "warnings_in_full": [each._asdict() for each in warnings],
            "quotes": [each for each in quotes if each["turn"] or each["quote"] != change.text],
            "facts": [each._asdict() for each in record],
        }
    )


@router.get("/changes/{id}/turns")
def turns(id: str, review: AsReviewer, quote: Annotated[int, Query(ge=0)] = 0) -> Response:
    """The recorded turns around one of a change's quotes, counted from 0."""
    change = review.change(id)
    if quote >= len(change.evidence):
        raise not_found("quote", "Count them from 0.")
    return reply(turns_around(review, change, change.evidence[quote]))


@router.get("/changes/{id}/replay")
def replay(id: str, review: AsReviewer) -> Response:
    """For each of a change's rules, what it would have stopped in recorded sessions."""
    found = []
    for lines in lines_by_rule(review.change(id), review.store.replayer()):
        stops = [line.text.partition("  ") for line in lines if line.tone == "stop"]
        found.append(
            {
                "words": next((line.text for line in lines if line.label == "replay"), None),
                "stops": [{"day": day, "what": what} for day, gap, what in stops if gap],
                "more": next((text for text, gap, _ in stops if not gap), None),
            }
        )
    return reply(found)


@router.post("/changes/{id}/omit-rules")
def omit_rules(id: str, review: AsDecider) -> Response:
    """Replace a pending change by one that has its lesson and no rule."""
    _require(review, id, "omit rule", "has no rule that can be left out")
    store = review.store.holder(id) if isinstance(review.store, StorePair) else review.own
    return reply(staging_json(store.omit_rules(id, editor=review.caller.name), review.caller))


@router.post("/changes/{id}/switch-audience")
def switch_audience(id: str, review: AsDecider) -> Response:
    """Move a pending change between the person's store and the project's. A service has one."""
    _require(review, id, "who sees it", "has no other store to move to")
    assert isinstance(review.store, StorePair)
    return reply(staging_json(review.store.switch_audience(id), review.caller))


def newest(review: Review, id: str) -> Change | None:
    try:
        return review.change(id)
    except Refusal as refusal:
        return review.change(refusal.extra["change"]["id"]) if refusal.code == "replaced" else None


def _require(review: Review, id: str, way: str, otherwise: str) -> None:
    if way not in _ways(review, review.pending(id))["can"]:
        raise Refusal(409, f"{id} {otherwise}", "Approve, edit or reject it.")


def _ways(review: Review, change: Change) -> Json:
    """What can be done with it besides deciding, and the files that an edit can apply to."""
    written = [(each.path, change.content(each.after)) for each in reading_order(change)]
    texts = [path for path, content in written if content and as_text(content.data) is not None]
    ways = facts.ways_to_edit(change) if texts else []
    if isinstance(review.store, StorePair) and review.store.team and facts.only_adds(change):
        ways.append("who sees it")
    return {"can": ways, "editable": texts}


def _with_history(review: Review, change: Change) -> Json:
    with ledgers(review) as found:
        ledger = next(each for each in found if change.id in each)
        places = entries.places_of(ledger, change.id)
        past = entries.history(review, ledger, places[0]) if len(places) == 1 else {}
    return entries.step(review, change) | past
