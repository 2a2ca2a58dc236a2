"""JSON as the command line prints it. FastAPI's own encoder would walk every value in Python."""

import json
from collections.abc import Mapping
from datetime import date
from typing import Any

from starlette.responses import Response


def reply(value: Any, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    """Anything in `value` may be an object that has `to_json`."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=_as_json)
    return Response(text.encode(errors="replace"), status, headers, "application/json")


def _as_json(value: Any) -> Any:
    return value.isoformat() if isinstance(value, date) else value.to_json()  # YAML gives dates
