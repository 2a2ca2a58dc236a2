"""The records of Codex's rollout files, as turns."""

import re
from array import array
from collections import deque
from collections.abc import Iterator
from dataclasses import replace

from refl.formats.transcripts.messages import as_system, is_message, turns_of
from refl.formats.transcripts.model import (
    Part,
    Record,
    Records,
    Turn,
    kind_of,
    label,
    mapping,
)
from refl.hosts.codex.tools import Tools

_TYPES = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")
_EVENT_ROLES = {"user_message": "user", "agent_message": "assistant"}
_HARNESS_TEXT = re.compile(
    r"# AGENTS\.md instructions|Another language model started to solve this problem"
    r"|Warning: (?:apply_patch was requested|The maximum number of unified exec)"
    r"|<(?:environment_context|user_instructions|skill|turn_aborted)>|</?image\b[^<>]*>\Z"
    # Codex wraps each thing that it injects in an element, and new ones keep coming.
    r"|<([a-z][\w-]*+)[^<>]*+>.*</\1>\Z",
    re.S,
)
_AFTER_IDE_CONTEXT = "## My request for Codex:"


def recognises(record: Record) -> bool:
    return kind_of(record) in _TYPES and isinstance(record.get("payload"), dict)


def read(records: Records, end: int | None) -> Iterator[Part]:
    """`end` is the ordinal from which the user undid them."""
    # A fork repeats its parent's header after its own.
    header, undone = _survey(records)
    source = header.get("source")
    subagent = source == "subagent" or bool({"subagent", "internal"} & set(mapping(source)))
    remote = label(mapping(header.get("git")).get("repository_url"))
    session = Part("codex", label(header.get("id")), None, [], label(header.get("cwd")), remote)
    session.scripted = source in ("exec", "mcp")
    yield session
    echoes, tools = _Echoes(), Tools()
    for line, record in records:
        ordinal = record.get("ordinal")
        if end is not None and (ordinal if isinstance(ordinal, int) else line - 1) >= end:
            break
        while undone and undone[0].stop <= line:
            undone.popleft()
        if undone and line in undone[0]:
            continue
        if turns := tools.completed(line, record, echoes.new_turns(line, record)):
            yield replace(session, turns=as_system(turns) if subagent else turns)


def _survey(records: Records) -> tuple[Record, deque[range]]:
    """The session's header, and the stretches of lines that the user rolled back."""
    header: Record = {}
    undone: deque[range] = deque()
    prompts, echoes = array("q"), _Echoes()
    for line, record in records:
        payload = mapping(record.get("payload"))
        kind, number = payload.get("type"), payload.get("num_turns")
        if kind_of(record) in ("session_meta", "turn_context"):
            header = payload | header
        elif kind in ("message", *_EVENT_ROLES):
            if any(turn.role == "user" for turn in echoes.new_turns(line, record)):
                prompts.append(line)
        elif kind == "thread_rolled_back" and isinstance(number, int) and number > 0 and prompts:
            start = prompts[-min(number, len(prompts))]
            del prompts[-min(number, len(prompts)) :]
            while undone and undone[-1].start >= start:
                undone.pop()
            undone.append(range(start, line))
    return header, undone


class _Echoes:
    """Most rollouts hold each message twice, as an item and as an event. The first one counts."""

    def __init__(self) -> None:
        self._role = ""
        self._recent: deque[tuple[object, str]] = deque(maxlen=8)

    def new_turns(self, line: int, record: Record) -> list[Turn]:
        message = _message(record)
        turns = turns_of(f"L{line}", message, record.get("timestamp"), _split) if message else []
        spoken = next((turn for turn in turns if turn.role in ("user", "assistant")), None)
        if spoken is None or spoken.tool:
            return turns
        if spoken.role != self._role:
            self._role = spoken.role
            self._recent.clear()
        # An event leaves out parts of its item, such as citations.
        kind, text = kind_of(record), "".join(spoken.text.split())
        if any(kind != other and (text in old or old in text) for other, old in self._recent):
            return []
        self._recent.append((kind, text))
        return turns


def _message(record: Record) -> Record | None:
    kind, payload = kind_of(record), mapping(record.get("payload"))
    if kind == "response_item" and is_message(payload):
        return payload | {"role": "system"} if _is_marked_as_injected(payload) else payload
    if kind == "event_msg" and (role := _EVENT_ROLES.get(str(payload.get("type")))):
        return {"role": role, "content": payload.get("message")}
    if kind == "compacted" and payload:
        return {"role": "system", "content": payload.get("message")}
    return None


def _is_marked_as_injected(message: Record) -> bool:
    """Newer versions name each block's kind, such as `user.text` or `shell.user_command`."""
    metadata = mapping(message.get("internal_chat_message_metadata_passthrough"))
    kinds = metadata.get("content_item_kinds")
    if message.get("role") != "user" or not isinstance(kinds, list) or not kinds:
        return False
    return not any(str(kind).startswith(("user.", "unknown")) for kind in kinds)


def _split(text: str) -> tuple[str, str]:
    if _HARNESS_TEXT.match(text):
        return text, ""
    context, _, typed = text.rpartition(_AFTER_IDE_CONTEXT)
    return context, typed
