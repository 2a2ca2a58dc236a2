"""Around every request: an id, a line in the log, its metrics, and an answer to any crash."""

import logging
import os
from contextlib import suppress
from time import perf_counter

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from refl.serve.callers import SCOPE_KEY
from refl.serve.errors import Refusal
from refl.serve.metrics import Metrics

_log = logging.getLogger(__name__)
_METHODS = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}
_UNLESS_SET = {b"cache-control": b"no-store", b"x-content-type-options": b"nosniff"}


class Observing:
    """Plain ASGI: Starlette's base class for middleware costs more than an empty route."""

    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app, self._metrics = app, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        start, status = perf_counter(), 0
        id = scope["refl.request"] = os.urandom(6).hex()

        async def noting(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, headers = message["status"], list(message.get("headers", ()))
                named = {name for name, _ in headers}
                headers += [each for each in _UNLESS_SET.items() if each[0] not in named]
                message = {**message, "headers": [*headers, (b"x-request-id", id.encode())]}
            await send(message)

        try:
            await self._app(scope, receive, noting)
        except Exception:
            _log.exception("Request %s crashed", id)
            if not status:
                next_step = f"This is a bug. The server's log has it, as request {id}."
                with suppress(OSError):  # the client has gone
                    await Refusal(500, "refl failed", next_step).response()(scope, receive, noting)
        finally:
            self._note(scope, id, status, perf_counter() - start)

    def _note(self, scope: Scope, id: str, status: int, seconds: float) -> None:
        """A path or a query may name a user, so only the route's template is kept."""
        method = scope["method"] if scope["method"] in _METHODS else "other"
        route = getattr(scope.get("route"), "path", "unknown")
        key = caller.id if (caller := scope.get(SCOPE_KEY)) else "none"
        self._metrics.count(method, route, status, seconds)
        _log.info(
            "%s %s %d %.1fms key=%s request=%s", method, route, status, seconds * 1e3, key, id
        )
