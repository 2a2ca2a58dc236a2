"""One shape for every failure: `{"error": CODE, "message": ..., "next_step": ...}`."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ConfigDict, Field
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from refl.errors import BadInput, Blocked, Conflict, ReflError
from refl.serve.replies import reply
from refl.text import one_line

_MOST_PROBLEMS = 5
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


def refusal_of(error: ReflError, request: Request) -> Refusal:
    """The library's error, as this request's caller may see it."""
    if isinstance(error, Refusal):
        return error
    if isinstance(error, Blocked):
        return Refusal(422, error.problem, error.next_step, code="blocked")
    if isinstance(error, BadInput | Conflict):
        return Refusal(409 if isinstance(error, Conflict) else 422, error.problem, error.next_step)
    return Refusal(503, error.problem, error.next_step, headers={"Retry-After": "1"})


def add_handlers(app: FastAPI) -> None:
    for kind in (ReflError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _respond)


async def _respond(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        return _invalid(error).response()
    if isinstance(error, HTTPException):
        if isinstance(error.__cause__, ReflError):  # FastAPI wraps what reading a body raises
            return refusal_of(error.__cause__, request).response()
        problem = "There is no such route" if error.status_code == 404 else None
        problem = problem or HTTPStatus(error.status_code).phrase.capitalize()
        next_step = "/openapi.json lists the routes."
        return Refusal(error.status_code, problem, next_step, headers=error.headers).response()
    assert isinstance(error, ReflError)
    return refusal_of(error, request).response()


def _invalid(error: RequestValidationError) -> Refusal:
    problems = [
        f"{one_line('.'.join(map(str, each['loc'][1:] or each['loc'])), 80)}: {each['msg']}"
        for each in error.errors()[:_MOST_PROBLEMS]
    ]
    return Refusal(422, "; ".join(problems), "/openapi.json says what the route takes.")
