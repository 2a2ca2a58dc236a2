"""A past session's tool calls, as rules would have seen them."""

import posixpath
import re
from collections import deque
from collections.abc import Iterable, Iterator

from refl.enforce.calls import Edit, ToolCall
from refl.formats.transcripts.calls import call_in
from refl.formats.transcripts.edits import written_by
from refl.formats.transcripts.model import Call, Result, Turn

_MOST_REMEMBERED = 500  # commands since the last edit
_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")


def tool_calls(turns: Iterable[Turn], top: str | None) -> Iterator[ToolCall]:
    """The commands and the edits among one session's turns. `top` is its project's folder."""
    ran: deque[str] = deque(maxlen=_MOST_REMEMBERED)
    for call in filter(None, map(tool_call, turns)):
        yield within(top, call)._replace(ran=tuple(ran))
        if call.edits:
            ran.clear()
        elif call.command:
            ran.append(call.command)


def tool_call(turn: Turn) -> ToolCall | None:
    """With its paths as the agent gave them. None unless it runs a command or edits a file."""
    if turn.role != "tool" or isinstance(turn.tool, Result):
        return None
    read, arguments = call_in(turn.text) or (None, None)
    if not isinstance(call := turn.tool or read, Call):
        return None
    if edits := tuple(Edit(*each) for each in written_by(call, arguments)):
        return ToolCall(edits=edits)
    return ToolCall(call.command) if call.command else None


def within(top: str | None, call: ToolCall) -> ToolCall:
    """With its paths from the project's top, where they lie below it."""
    start = f"{_plain(top).rstrip('/')}/" if top else ""
    edits = (each._replace(path=_plain(each.path).removeprefix(start)) for each in call.edits)
    return call._replace(edits=tuple(edits), top=top)


def is_absolute(path: str) -> bool:
    return bool(_ABSOLUTE.match(_plain(path)))


def _plain(path: str) -> str:
    return posixpath.normpath(path.replace("\\", "/"))
