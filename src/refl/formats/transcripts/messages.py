"""One message as turns. The hosts all build on OpenAI's and Anthropic's message shapes."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from refl.formats.transcripts.calls import call_of, command_line, decoded, is_shell
from refl.formats.transcripts.model import (
    Record,
    Result,
    Turn,
    label,
    mapping,
    objects,
    role_of,
    time_of,
)
from refl.formats.transcripts.outputs import Output, output_of
from refl.text import encodable

# Divides a `user` text into what the harness wrote and what the person typed.
Split = Callable[[str], tuple[str, str]]

_LISTS = (list, tuple)
_TEXT_BLOCKS = (None, "text", "input_text", "output_text")
_CALL_BLOCKS = ("tool_use", "server_tool_use", "mcp_tool_use", "toolCall")
_RESULT_BLOCKS = ("tool_result", "mcp_tool_result")
_CALL_ITEMS = ("function_call", "custom_tool_call", "local_shell_call", "shell_call")
_RESULT_ITEMS = tuple(f"{each}_output" for each in _CALL_ITEMS)
_BODIES = ("content", "tool_calls", "function_call", "tool_call_id", "tools_used", "command")
_CALL_FIELDS = frozenset(("tools_used", "tool_calls", "function_call"))
_STATUS_FAILED = {"error": True, "success": False}


class Header(NamedTuple):
    """What all the turns of one message share."""

    id: str
    name: str | None = None
    timestamp: str | None = None

    def says(self, role: str, text: str) -> list[Turn]:
        text = encodable(text.strip())
        return [Turn(self.id, role, text, self.name, self.timestamp)] if text else []

    def calls(self, id: object, tool: object, arguments: object) -> Turn:
        call, text = call_of(id, tool, arguments)
        return Turn(self.id, "tool", text, self.name, self.timestamp, call)

    def returns(self, call_id: object, output: Output) -> Turn:
        role, result = "tool" if output.ran else "system", Result(label(call_id), output.failed)
        return Turn(self.id, role, encodable(output.text), self.name, self.timestamp, result)


def is_message(record: Record) -> bool:
    if isinstance(record.get("role"), str):
        return any(key in record for key in _BODIES)
    return record.get("type") in _CALL_ITEMS + _RESULT_ITEMS


def turns_of(id: str, message: Record, time: object, split: Split | None = None) -> list[Turn]:
    """A message's words and its tool traffic as separate turns, so neither poses as the other."""
    header = Header(id, label(message.get("name")), time_of(time))
    if "role" not in message:
        return list(_item(header._replace(name=None), message))
    role, content = role_of(message["role"]), message.get("content")
    blocks = content if isinstance(content, _LISTS) else [content]
    traffic = list(_tool_blocks(header, blocks))
    if role == "tool" and not traffic:
        return list(_tool_message(header, message))
    texts = [text for text in map(_block_text, blocks) if text]
    turns = []
    if split and texts and role == "user":
        halves = [split(text.strip()) for text in texts]
        turns += header.says("system", "\n\n".join(injected for injected, _ in halves))
        texts = [typed for _, typed in halves if typed]
    if texts:
        turns += header.says(role, "\n\n".join(texts))
    if message.get("expert_content") or message.get("shadow_content"):
        expert, shadow = (label(text_of(message.get(f"{k}_content"))) for k in ("expert", "shadow"))
        answer = turns.pop() if turns else Turn(id, role, "", header.name, header.timestamp)
        turns.append(replace(answer, expert=expert, shadow=shadow))
    if _CALL_FIELDS.isdisjoint(message):
        return turns + traffic
    # Reflexio lists the tools that led to an answer, while the others announce calls to come.
    return [*_tools_used(header, message), *turns, *traffic, *_tool_calls(header, message)]


def all_injected(text: str) -> tuple[str, str]:
    """The `Split` for a message that no person typed."""
    return text, ""


def as_system(turns: Iterable[Turn]) -> list[Turn]:
    """Subagent traffic: neither the user's words nor the steps of the agent that they talk to."""
    return [replace(turn, role="system", tool=None) for turn in turns if turn.text]


def text_of(content: object) -> str:
    blocks = content if isinstance(content, _LISTS) else [content]
    return "\n\n".join(filter(None, map(_block_text, blocks)))


def _block_text(block: object) -> str:
    if isinstance(block, dict) and block.get("type") in _TEXT_BLOCKS:
        block = block.get("text")
    return block if isinstance(block, str) else ""


def _output_text(content: object) -> str:
    """A tool may also answer with plain data."""
    text = text_of(content)
    first = content[0] if isinstance(content, list) and content else content
    if text or content in (None, "", []) or "type" in mapping(first):
        return text
    return json.dumps(content, ensure_ascii=False, default=str)


def _tool_blocks(header: Header, blocks: Iterable[object]) -> Iterator[Turn]:
    for block in map(mapping, blocks):
        if block.get("type") in _CALL_BLOCKS:
            arguments = block.get("input", block.get("arguments"))
            yield header.calls(block.get("id"), block.get("name"), arguments)
        elif block.get("type") in _RESULT_BLOCKS:
            output = output_of(_output_text(block.get("content")), block, otherwise=False)
            yield header.returns(block.get("tool_use_id"), output)


def _tool_calls(header: Header, message: Record) -> Iterator[Turn]:
    calls = objects(decoded(message.get("tool_calls"))) or objects([message.get("function_call")])
    for call in calls:
        inner = mapping(call.get("function") or call.get("custom")) or call
        arguments = inner.get("arguments", inner.get("input", inner.get("args")))
        yield header.calls(call.get("id") or call.get("call_id"), inner.get("name"), arguments)


def _tool_message(header: Header, message: Record) -> Iterator[Turn]:
    call_id = label(message.get("tool_call_id"), message.get("toolCallId"))
    if command := command_line(message.get("command")):
        call_id = call_id or header.id
        tool = header.name if is_shell(header.name) else "shell"
        yield header.calls(call_id, tool, {"command": command})
    text = _output_text(message.get("content", message.get("output")))
    yield header.returns(call_id, output_of(text, message))


def _tools_used(header: Header, message: Record) -> Iterator[Turn]:
    for number, use in enumerate(objects(message.get("tools_used")), 1):
        id, data = f"{header.id}.{number}", mapping(use.get("tool_data"))
        rest = {key: value for key, value in data.items() if key != "output"}
        arguments = use.get("tool_input", data.get("input", rest))
        yield header.calls(id, use.get("tool_name"), arguments)
        failed = _STATUS_FAILED.get(str(use.get("status")).lower())
        if failed is not None or "output" in data:
            text = _output_text(data.get("output"))
            yield header.returns(id, output_of(text, {"is_error": failed}))


def _item(header: Header, item: Record) -> Iterator[Turn]:
    """A call or a result of OpenAI's Responses API."""
    kind, id = item.get("type"), item.get("call_id") or item.get("id")
    if kind in _CALL_ITEMS:
        arguments = item.get("arguments", item.get("input", item.get("action")))
        yield header.calls(id, item.get("name") or str(kind).removesuffix("_call"), arguments)
    elif kind == "shell_call_output":
        runs = objects(item.get("output"))
        text = text_of([run.get(stream) for run in runs for stream in ("stdout", "stderr")])
        failed = any(mapping(run.get("outcome")).get("exit_code") != 0 for run in runs)
        yield header.returns(id, Output(text.strip(), failed if runs else None))
    elif kind in _RESULT_ITEMS:
        output, fields = item.get("output"), item
        if isinstance(output, dict) and "content" in output:  # as older clients wrote it
            success = output.get("success")
            output, fields = output["content"], {} if success is None else {"is_error": not success}
        yield header.returns(id, output_of(_output_text(output), fields))
