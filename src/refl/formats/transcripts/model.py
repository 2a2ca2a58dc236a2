"""A conversation, whichever agent recorded it."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from refl.text import encodable

Record = dict[str, Any]
Records = Iterable[tuple[int, Record]]  # each with its line number, or its place in a list

_ROLES = {
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "agent", "ai", "model"), "assistant"),
    **dict.fromkeys(("tool", "function", "toolresult", "bashexecution"), "tool"),
    **dict.fromkeys(("system", "developer", "custom"), "system"),
}
KNOWN_ROLES = frozenset(_ROLES.values())


@dataclass(frozen=True, slots=True)
class Call:
    id: str | None
    tool: str
    command: str | None = None  # the command line, if the tool is a shell
    path: str | None = None  # the file that it reads or writes, or the skill that it loads
    writes: bool = False  # it edits files


@dataclass(frozen=True, slots=True)
class Result:
    call_id: str | None
    failed: bool | None  # None if the transcript gives no sign either way


@dataclass(frozen=True, slots=True)
class Turn:
    id: str
    # `user` is a person speaking. Harness text and subagent traffic are `system`.
    role: str  # one of KNOWN_ROLES, or whatever else the file said
    text: str
    name: str | None = None
    timestamp: str | None = None
    tool: Call | Result | None = None  # each call and each result is a `tool` turn of its own
    expert: str | None = None  # what an expert would have answered
    shadow: str | None = None  # what another version of the agent answered


@dataclass
class Transcript:
    """A session, or one piece of a long one. Pieces come in order, with the same session id."""

    format: str
    session: str | None = None
    user: str | None = None
    turns: list[Turn] = field(default_factory=list)
    folder: str | None = None  # where the agent was working
    repository: str | None = None  # its remote's address, if the transcript has it
    outcome: str | None = None  # success or failure, as judged outside the conversation


def label(*values: object) -> str | None:
    """The first of these values that can serve as an id or a name."""
    usable = (str(each).strip() for each in values if isinstance(each, str | int | float))
    return next((encodable(each) for each in usable if each), None)


def turns_of(id: str, role: str, content: object, name: object, time: object) -> Iterator[Turn]:
    """A message's words and its tool traffic as separate turns, so neither poses as the other."""
    role = _ROLES.get(role.strip().lower(), encodable(role))
    spoken, tool = [], []
    for block in content if isinstance(content, list) else [content]:
        if isinstance(block, dict) and block.get("type") in ("tool_use", "toolCall"):
            arguments = block.get("input", block.get("arguments"))
            tool.append(f"{block.get('name')} {json.dumps(arguments, ensure_ascii=False)}")
        elif isinstance(block, dict) and block.get("type") == "tool_result":
            inner = block.get("content")
            tool += map(_block_text, inner if isinstance(inner, list) else [inner])
        else:
            spoken.append(_block_text(block))
    for speaker, parts in ((role, spoken), ("tool", tool)):
        if text := "\n\n".join(filter(None, parts)).strip():
            yield Turn(id, speaker, encodable(text), label(name), label(time))


def _block_text(block: object) -> str:
    if isinstance(block, dict) and block.get("type") in (None, "text", "input_text", "output_text"):
        block = block.get("text")
    return block if isinstance(block, str) else ""
