"""Redacting parsed JSON, where a secret's name or command is in another string than its value."""

import re
from collections.abc import Collection
from typing import Any

from refl.secrets import redact

_MARK = re.compile(r"\[REDACTED:[a-z-]+\]")
_LONGEST_PART = 2000  # characters; a longer string is a text, with its own names in it
_PARTS_BEFORE = 12


def redact_data(value: Any, opaque: Collection[str] = ()) -> Any:
    """A copy with the same shape. The values of the `opaque` keys are not looked at."""
    if isinstance(value, dict):
        return {
            key: each if key in opaque else _in_place(_label(value, key), each, opaque)
            for key, each in value.items()
        }
    if isinstance(value, list):  # it may be a command's arguments
        done: list[Any] = []
        for each in value:
            words = (word[:100] for word in done[-_PARTS_BEFORE:] if isinstance(word, str))
            done.append(_in_place(" ".join(words) + " ", each, opaque, quote=""))
        return done
    return redact(value) if isinstance(value, str) else value


def _label(fields: dict[Any, Any], key: Any) -> str:
    name = fields.get("name", fields.get("key", key)) if key == "value" else key
    return f'"{name!s:.100}": '


def _in_place(before: str, value: Any, opaque: Collection[str], quote: str = '"') -> Any:
    """`value` redacted as it would be if it were written after `before`."""
    value = redact_data(value, opaque)
    if not isinstance(value, str) or len(value) > _LONGEST_PART or _MARK.search(value):
        return value
    head = redact(before + quote)
    whole = redact(f"{head}{value}{quote}")
    is_aligned = whole.startswith(head) and whole.endswith(quote)
    return whole[len(head) : len(whole) - len(quote)] if is_aligned else value
