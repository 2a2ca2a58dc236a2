"""The records of Claude Code's session files, as turns."""

from collections.abc import Iterator

from refl.formats.transcripts.messages import Header, as_system, text_of, turns_of
from refl.formats.transcripts.model import (
    Call,
    Part,
    Record,
    Records,
    Result,
    Turn,
    kind_of,
    label,
    mapping,
)
from refl.formats.transcripts.records import skimmed
from refl.hosts.claude_code import harness
from refl.hosts.claude_code.queue import Queue
from refl.hosts.claude_code.rewinds import is_bookkeeping, on_live_branch

_NOT_THE_PERSON = ("isMeta", "isCompactSummary", "isVisibleInTranscriptOnly")
_NOT_THE_AGENT = ("isSidechain", "isApiErrorMessage")


def recognises(record: Record) -> bool:
    return (
        _message(record) is not None
        or record.get("type") == "file-history-snapshot"
        or ("type" in record and bool({"sessionId", "leafUuid"} & set(record)))
    )


def read(records: Records, subagent: str | None) -> Iterator[Part]:
    session, folder, scripted, found = None, None, False, False
    open_calls: dict[str | None, str] = {}
    for line, record, message in _live_messages(records):
        # A resumed session's file can open with turns from the session before it.
        if (named := label(record.get("sessionId"))) not in (None, session):
            session, folder = named, None
        folder = folder or label(record.get("cwd"))  # later ones follow the agent's `cd`
        if entrypoint := label(record.get("entrypoint")):
            scripted = _is_scripted(entrypoint)
        id = label(record.get("uuid")) or f"L{line}"
        split = harness.split_plan if "planContent" in record else harness.split
        turns = turns_of(id, message, record.get("timestamp"), split)
        if subagent or any(map(record.get, _NOT_THE_AGENT)):
            turns = as_system(turns)
        elif message["role"] != "system":
            turns += _typed_in_results(turns, record, open_calls)
        name = f"{session}:{subagent}" if session and subagent else session
        found = True
        yield Part("claude-code", name, None, turns, folder, scripted=scripted)
    if not found:
        yield Part("claude-code")


def _is_scripted(entrypoint: str) -> bool:
    return entrypoint.startswith("sdk-") or entrypoint in ("mcp", "claude-code-github-action")


def _live_messages(records: Records) -> Iterator[tuple[int, Record, Record]]:
    """Each with its line and its record."""
    is_live, queue = on_live_branch(records), Queue()

    def delivered(line: int) -> Iterator[tuple[int, Record, Record]]:
        for prompt in queue.take_delivered():
            yield line, prompt, {"role": "user", "content": prompt["content"]}

    line = 0
    for line, record in skimmed(records, lambda data: {} if is_bookkeeping(data) else None):
        if not record or not is_live(line):
            continue
        if record.get("type") == "queue-operation":
            queue.change(line, record)
        elif message := _message(record):
            if queue and message["role"] == "assistant":
                yield from delivered(line)
            elif queue and (text := text_of(message["content"])):
                queue.recorded(text, mid_turn="attachment" in record or message["role"] != "user")
            yield line, record, message
    yield from delivered(line)


def _typed_in_results(
    turns: list[Turn], record: Record, open_calls: dict[str | None, str]
) -> list[Turn]:
    """A reason for refusing a call, and an answer to a question, come as the call's result."""
    said = []
    for turn in turns:
        if isinstance(turn.tool, Call):
            open_calls[turn.tool.id] = turn.tool.tool
        elif isinstance(turn.tool, Result):
            tool = open_calls.pop(turn.tool.call_id, None)
            if turn.role == "system":  # it did not run
                typed = harness.reason_for_refusing(turn.text, tool, record)
            elif tool in ("AskUserQuestion", None):
                typed = harness.answers_in(record)
            else:
                continue
            said += Header(turn.id, None, turn.timestamp).says("user", typed)
    return said


def _message(record: Record) -> Record | None:
    kind, message = kind_of(record), record.get("message")
    if kind in ("user", "assistant") and isinstance(message, dict):
        return {"role": _role(kind, record), "content": message.get("content")}
    # What the user types while the agent is working is recorded as an attachment.
    queued = mapping(record.get("attachment"))
    if queued.get("type") == "queued_command":
        role = "user" if queued.get("commandMode", "prompt") == "prompt" else "system"
        return {"role": _role(role, record | queued), "content": queued.get("prompt")}
    return None


def _role(role: str, fields: Record) -> str:
    sender = mapping(fields.get("origin")).get("kind", "human")
    harness = any(map(fields.get, _NOT_THE_PERSON)) or (role == "user" and sender != "human")
    return "system" if harness else role
