"""A past session's tool calls, as rules would have seen them."""

import posixpath
import re
from collections import deque
from collections.abc import Iterable, Iterator

from refl.enforce.calls import Edit, ToolCall
from refl.enforce.patches import edits_in_patch
from refl.enforce.shell import writes
from refl.formats.transcripts.calls import call_in
from refl.formats.transcripts.model import Call, Record, Result, Turn, mapping, objects

_MOST_REMEMBERED = 500  # commands since the last edit
_OLD_KEYS = ("old_string", "old_str", "oldText", "old_text")
_NEW_KEYS = (
    *("new_string", "new_str", "newText", "new_text"),
    *("content", "file_text", "insert_text", "new_source"),
)
_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")


def tool_calls(turns: Iterable[Turn], top: str | None) -> Iterator[ToolCall]:
    """The commands and the edits among one session's turns. `top` is its project's folder."""
    return with_ran(within(top, call) for call in filter(None, map(tool_call, turns)))


def with_ran(calls: Iterable[ToolCall]) -> Iterator[ToolCall]:
    """As for the hook, a file outside the project, such as a commit's message, is no edit."""
    ran: deque[str] = deque(maxlen=_MOST_REMEMBERED)
    for call in calls:
        yield call._replace(ran=tuple(ran))
        edits_project = any(not call.top or not is_absolute(each.path) for each in call.edits)
        if edits_project or writes(call.command or ""):
            ran.clear()
        if call.command:
            ran.append(call.command)


def tool_call(turn: Turn) -> ToolCall | None:
    """With its paths as the agent gave them. None unless it runs a command or edits a file."""
    if turn.role != "tool" or isinstance(turn.tool, Result):
        return None
    read, arguments = call_in(turn.text) or (None, None)
    if not isinstance(call := turn.tool or read, Call):
        return None
    if call.command and not call.writes:
        return ToolCall(call.command)
    edits = _edits(call, arguments) if call.writes else []
    return ToolCall(edits=tuple(edits)) if edits else None


def _edits(call: Call, arguments: object) -> list[Edit]:
    fields = mapping(arguments)
    patch = call.command or _text(fields, ("input", "patch")) or arguments
    if isinstance(patch, str) and (found := edits_in_patch(patch)):
        return found
    return [
        Edit(call.path, _text(each, _OLD_KEYS), _text(each, _NEW_KEYS))
        for each in objects(fields.get("edits")) or [fields]
        if call.path
    ]


def _text(fields: Record, keys: tuple[str, ...]) -> str:
    return next((value for key in keys if isinstance(value := fields.get(key), str)), "")


def within(top: str | None, call: ToolCall) -> ToolCall:
    """With its paths from the project's top, where they lie below it."""
    start = f"{_plain(top).rstrip('/')}/" if top else ""
    edits = (each._replace(path=_plain(each.path).removeprefix(start)) for each in call.edits)
    return call._replace(edits=tuple(edits), top=top)


def is_absolute(path: str) -> bool:
    return bool(_ABSOLUTE.match(_plain(path)))


def _plain(path: str) -> str:
    path = path.replace("\\", "/")
    return posixpath.normpath(posixpath.expanduser(path) if path.startswith("~/") else path)
