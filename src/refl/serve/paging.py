"""A list is a bare array, and its `Link` header leads to the next page."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, Query
from starlette.requests import Request
from starlette.responses import Response

from refl.serve import limits
from refl.serve.errors import Refusal
from refl.serve.replies import reply


@dataclass(frozen=True)
class Page:
    request: Request
    limit: int
    after: str | None  # the cursor that the page before gave

    def reply(self, items: Sequence[Any], next: str | None, total: int | None = None) -> Response:
        """`next` is the cursor of the page after this one, if there is one."""
        headers = {} if total is None else {"X-Total-Count": str(total)}
        if next is not None:
            headers["Link"] = f'<{self.request.url.include_query_params(after=next)}>; rel="next"'
        return reply(items, headers=headers)

    def of(self, items: Sequence[Any]) -> Response:
        """This page of a list that is at hand in full."""
        if not (self.after or "0").isdecimal():
            raise Refusal(422, "`after` is no cursor of this list", "Follow the `Link` header.")
        end = int(self.after or 0) + self.limit
        next = str(end) if end < len(items) else None
        return self.reply(items[end - self.limit : end], next, len(items))


async def _page(
    request: Request,
    limit: Annotated[int, Query(ge=1, le=limits.LARGEST_PAGE)] = limits.PAGE,
    after: Annotated[
        str | None, Query(pattern="^[ -~]{1,300}$", description="From the `Link` header.")
    ] = None,
) -> Page:
    return Page(request, limit, after)


Paged = Annotated[Page, Depends(_page)]
