"""What the page's routes share."""

from typing import Annotated

from fastapi import APIRouter, Query

from refl.serve.fields import Name
from refl.serve.guard import router_for

BATCH = 100  # changes on one sheet, which is already much to read

Search = Annotated[Name | None, Query(description="Only those that have all these words.")]
OfUser = Annotated[Name | None, Query(description="Only this user's.")]


def review_router() -> APIRouter:
    return router_for("reviewer", prefix="/v1/review", tags=["The review page"])


def matches(search: str | None, *texts: str | None) -> bool:
    whole = " ".join(filter(None, texts)).casefold() if search else ""
    return all(word in whole for word in (search or "").casefold().split())
