"""The app of `refl review --web`, which answers only its own page, on this machine."""

import re

from fastapi import FastAPI
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from refl.api import Store
from refl.serve.app import create_app
from refl.serve.errors import Refusal
from refl.serve.fields import Body, Name
from refl.serve.guard import router_for
from refl.serve.limits import Limits
from refl.serve.page.link import Links
from refl.serve.replies import reply

_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")  # any port, for a forwarded one
_PARTS = ("refl.serve.page.routes", "refl.serve.routes.changes", "refl.serve.routes.decisions")
_router = router_for("anyone", include_in_schema=False)


class _Link(Body):
    secret: Name


def local_app(store: Store, links: Links) -> FastAPI:
    """It has only the routes that the page uses, and the store's keys do not work here."""
    app = create_app(
        store, limits=Limits(rate=0), identify=links.caller_with, parts=_PARTS, routers=[_router]
    )
    app.state.links = links
    app.add_middleware(_OnlyItsOwnPage)
    return app


@_router.post("/page/link")
async def exchange(link: _Link, request: Request) -> Response:
    links: Links = request.app.state.links
    if token := links.exchange(link.secret):
        return reply({"token": token, "place": links.place})
    next_step = "Press Enter where `refl review --web` is running."
    raise Refusal(403, "That link was used already, or is too old", next_step)


class _OnlyItsOwnPage:
    """A second fence: no other origin has the token, but none should get as far as needing it."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or _is_own(Headers(scope=scope)):
            await self._app(scope, receive, send)
            return
        refusal = Refusal(403, "This answers only its own page", "Open the link that refl printed.")
        await refusal.response()(scope, receive, send)


def _is_own(headers: Headers) -> bool:
    """A name that was pointed at this machine shows in `Host`, and another site in `Origin`."""
    host = headers.get("host", "")
    return bool(_LOOPBACK.fullmatch(host)) and headers.get("origin") in (None, f"http://{host}")
