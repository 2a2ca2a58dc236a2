"""Reading a body, within the limits, as JSON that every store can hold."""

import json
import re
from typing import Any, NoReturn

from starlette.requests import ClientDisconnect, Request

from refl.serve import limits
from refl.serve.errors import Refusal
from refl.serve.service import service_of
from refl.text import decode

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_MAY_SPELL_UNSTORABLE = re.compile(r"\\u(?:0000|[dD][89a-fA-F])")


class LimitedRequest(Request):
    async def body(self) -> bytes:
        if not hasattr(self, "_body"):
            most = service_of(self.app).limits.body_bytes
            if int(self.headers.get("content-length", 0)) > most:
                raise _too_large(most)
            data = bytearray()
            try:
                async for chunk in self.stream():
                    data += chunk
                    if len(data) > most:
                        raise _too_large(most)
            except ClientDisconnect:
                raise Refusal(422, "The body was cut short", "Send it again.") from None
            self._body = bytes(data)
        return self._body

    async def json(self) -> Any:
        if not hasattr(self, "_json"):
            self._json = parsed(await self.body(), service_of(self.app).limits.json_values)
        return self._json


def parsed(data: bytes, most_values: int) -> Any:
    """NUL and half of a surrogate pair, as cutting a string in JavaScript leaves, become U+FFFD."""
    try:
        text = decode(data)
        if len(text) > most_values:
            _require_few(text, most_values)
        value = json.loads(text, parse_constant=_not_json)
    except RecursionError:
        raise _too_deep() from None
    except ValueError as error:
        raise Refusal(422, f"The body is not JSON: {error}", "Send JSON, in UTF-8.") from None
    if text.count("[") + text.count("{") > limits.JSON_DEPTH:
        _require_shallow(value)
    return _storable(value) if _MAY_SPELL_UNSTORABLE.search(text) else value


def _not_json(constant: str) -> NoReturn:
    raise ValueError(f"it has {constant}")


def _require_few(text: str, most: int) -> None:
    """Parsing millions of tiny values would hold up every request for seconds."""
    quotes = 4 * most  # a value and its name have two each
    parts = text.replace("\\\\", "").replace('\\"', "").split('"', quotes + 1)
    outside_strings = "".join(parts[::2])
    if len(parts) > quotes + 1 or sum(map(outside_strings.count, ",[{")) > most:
        raise Refusal(413, f"The JSON has over {most:,} values", "Send it in parts.")


def _require_shallow(value: Any) -> None:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(limits.JSON_DEPTH):
        inner = (each.values() if isinstance(each, dict) else each for each in level)
        level = [each for values in inner for each in values if isinstance(each, dict | list)]
        if not level:
            return
    raise _too_deep()


def _storable(value: Any) -> Any:
    if isinstance(value, str):
        return _UNSTORABLE.sub("\ufffd", value)
    if isinstance(value, dict):
        return {_storable(key): _storable(each) for key, each in value.items()}
    return list(map(_storable, value)) if isinstance(value, list) else value


def _too_large(most: int) -> Refusal:
    return Refusal(413, f"The body is larger than the limit of {most:,} bytes", "Send it in parts.")


def _too_deep() -> Refusal:
    return Refusal(422, f"The JSON is nested over {limits.JSON_DEPTH} deep", "Flatten it.")
