"""What Reflexio's calls have in common: their routers, bodies and answers."""

from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field
from starlette.responses import Response

from refl.serve.guard import Access, router_for
from refl.serve.replies import reply
from refl.serve.shapes import Shape
from refl.text import one_line

_MOST_NAMED = 10


class Lenient(BaseModel):
    """The client sends every field that it knows, most of them empty."""

    model_config = ConfigDict(extra="allow")

    def unknown(self) -> list[str]:
        """The fields that have a value, and no meaning here."""
        names = (name for name, value in (self.model_extra or {}).items() if value)
        return [one_line(name, 40) for name in names][:_MOST_NAMED]


class Answer(Shape):
    success: bool
    msg: str = Field("", description="Why it was not done, or how it differs from what was asked.")


def router_of(access: Access, **options: Any) -> APIRouter:
    return router_for(access, prefix="/api", tags=["Reflexio"], **options)


def done(*remarks: str, **fields: Any) -> Response:
    return _answer(True, " ".join(remarks), fields)


def not_done(why: str, **fields: Any) -> Response:
    return _answer(False, why, fields)


def not_supported(names: list[str]) -> str:
    return f"refl does not support {', '.join(names)}. Leave that out."


def _answer(success: bool, words: str, fields: dict[str, Any]) -> Response:
    # Some of the client's models read one name, and some the other.
    said = {"msg": words, "message": words} if words else {}
    return reply({"success": success, **said, **fields})
