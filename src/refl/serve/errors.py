"""One shape for every failure: `{"error": CODE, "message": ..., "next_step": ...}`."""

import logging
import sqlite3
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ConfigDict, Field
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from refl.errors import BadInput, Blocked, Conflict, NotFound, ReflError, Unavailable, WrongState
from refl.serve.callers import SCOPE_KEY, Caller
from refl.serve.discretion import names_another_user, names_the_server
from refl.serve.fields import NAME_PATTERN
from refl.serve.log import described
from refl.serve.replies import reply
from refl.serve.service import service_of
from refl.text import one_line

_log = logging.getLogger(__name__)
_MOST_PROBLEMS = 5
_STATUSES = {NotFound: 404, Conflict: 409, WrongState: 409}
_CODES = {
    401: "unauthorized",
    403: "forbidden",
    404: "not_found",
    405: "wrong_method",
    409: "conflict",
    413: "too_large",
    422: "bad_input",
    429: "too_many",
    500: "internal",
    503: "unavailable",
}


class Error(BaseModel):
    model_config = ConfigDict(extra="allow")

    error: str = Field(description="A word for programs, such as `not_found` or `stale`.")
    message: str = Field(description="What went wrong.")
    next_step: str = Field(description="What to do about it.")


class Refusal(ReflError):
    """Its words were written for the caller, who gets them as they are, and `extra` beside them."""

    def __init__(
        self,
        status: int,
        problem: str,
        next_step: str,
        *,
        code: str | None = None,
        headers: Mapping[str, str] | None = None,
        **extra: Any,
    ) -> None:
        super().__init__(problem, next_step)
        self.status, self.headers, self.extra = status, headers, extra
        self.code = code or _CODES.get(status, "refused")

    def to_json(self) -> dict[str, Any]:
        words = {"message": f"{self.problem.rstrip('.')}.", "next_step": self.next_step}
        return {"error": self.code, **words, **self.extra}

    def response(self) -> Response:
        return reply(self, self.status, self.headers)


def not_found(what: str, next_step: str = "Check the id, and give all of it.") -> Refusal:
    """Also for what is another user's, so that nobody learns that it exists."""
    return Refusal(404, f"There is no such {what}", next_step)


def refusal_of(error: Exception, request: Request) -> Refusal:
    """The library's error, as this request's caller may see it."""
    if isinstance(error, Refusal):
        return error
    caller: Caller | None = request.scope.get(SCOPE_KEY)
    is_of_request = isinstance(error, BadInput | Blocked | Conflict)
    # The library also takes a damaged file or a wrong password for bad input: its operator's.
    if not is_of_request or names_the_server(str(error), service_of(request.app).layout):
        return _unavailable(error, request, bool(caller and caller.sees_everything))
    assert isinstance(error, ReflError)
    status = next((_STATUSES[kind] for kind in _STATUSES if isinstance(error, kind)), 422)
    if caller and names_another_user(str(error), caller):
        return Refusal(status, "This involves entries that are not yours", "Ask a reviewer.")
    code = "blocked" if isinstance(error, Blocked) else None
    return Refusal(status, error.problem, error.next_step, code=code)


def _unavailable(error: Exception, request: Request, is_trusted: bool) -> Refusal:
    id = request.scope.get("refl.request")
    if isinstance(error, Unavailable):
        _log.warning("Request %s: %s", id, described(error))
    else:
        _log.error("Request %s failed", id, exc_info=error)
    problem = "The store or its database cannot be used just now"
    next_step = f"Try again. If this lasts, the server's log has the cause, as request {id}."
    if is_trusted and isinstance(error, ReflError):
        problem, next_step = error.problem, error.next_step
    elif is_trusted:
        problem = f"{problem}: {error}"
    return Refusal(503, problem, next_step, headers={"Retry-After": "1"})


def add_handlers(app: FastAPI) -> None:
    for kind in (ReflError, OSError, sqlite3.Error, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _respond)


async def _respond(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        error = _invalid(error)
    elif isinstance(error, HTTPException):
        # FastAPI wraps what reading a body raises.
        error = error.__cause__ if isinstance(error.__cause__, Refusal) else _unrouted(error)
    return refusal_of(error, request).response()


def _unrouted(error: HTTPException) -> Refusal:
    status, allowed = error.status_code, (error.headers or {}).get("Allow")
    problem = "There is no such route" if status == 404 else HTTPStatus(status).phrase.capitalize()
    next_step = f"Use {allowed}." if allowed else "/openapi.json lists the routes."
    return Refusal(status, problem, next_step, headers=error.headers)


def _invalid(error: RequestValidationError) -> Refusal:
    problems = map(_problem, error.errors()[:_MOST_PROBLEMS])
    return Refusal(422, "; ".join(problems), "/openapi.json says what the route takes.")


def _problem(found: Mapping[str, Any]) -> str:
    place = one_line(".".join(map(str, found["loc"][1:] or found["loc"])), 80)
    if found["type"] == "extra_forbidden":
        return f"{place}: This route has no such field"
    if found.get("ctx", {}).get("pattern") == NAME_PATTERN:
        return f"{place}: It is blank, or has a character that cannot be read"
    return f"{place}: {found['msg']}"
