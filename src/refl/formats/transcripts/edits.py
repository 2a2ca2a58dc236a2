"""What a file tool's call writes, as far as its arguments say."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from refl.formats.transcripts.model import Call, Record, mapping, objects

_OLD_KEYS = ("old_string", "old_str", "oldText", "old_text")
_NEW_KEYS = (
    *("new_string", "new_str", "newText", "new_text"),
    *("content", "file_text", "insert_text", "new_source"),
)
_PATCHED_FILE = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)\n?", re.M)


class Written(NamedTuple):
    path: str  # as the agent gave it
    old: str  # the part that is replaced; empty if the whole file is
    new: str


def written_by(call: Call, arguments: object) -> list[Written]:
    if not call.writes:
        return []
    fields = mapping(arguments)
    patch = call.command or _text(fields, ("input", "patch")) or arguments
    if isinstance(patch, str) and (found := list(_in_patch(patch))):
        return found
    return [
        Written(call.path, _text(each, _OLD_KEYS), _text(each, _NEW_KEYS))
        for each in objects(fields.get("edits")) or [fields]
        if call.path
    ]


def _in_patch(patch: str) -> Iterator[Written]:
    _, *parts = _PATCHED_FILE.split(patch)
    for path, body in zip(parts[::2], parts[1::2], strict=True):
        old, new = (
            "\n".join(line[1:] for line in body.split("\n") if line.startswith((" ", sign)))
            for sign in "-+"
        )
        yield Written(path.strip(), old, new)


def _text(fields: Record, keys: tuple[str, ...]) -> str:
    return next((value for key in keys if isinstance(value := fields.get(key), str)), "")
