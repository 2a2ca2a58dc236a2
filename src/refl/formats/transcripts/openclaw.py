"""OpenClaw's session records, with or without ids."""

import re
from collections.abc import Iterator

from refl.formats.transcripts.branches import on_live_branch
from refl.formats.transcripts.calls import is_shell
from refl.formats.transcripts.messages import all_injected, as_system, text_of, turns_of
from refl.formats.transcripts.model import Part, Record, Records, Turn, kind_of, label, mapping
from refl.formats.transcripts.outputs import output_of

_STAMP = r"(?:\[\w{3} \d{4}-\d\d-\d\d [^\]\n]{1,30}\] )?"
_SUBAGENT = re.compile(rf"{_STAMP}\[Subagent Context\]")
_HARNESS_TEXT = re.compile(
    rf"{_STAMP}(?:\[(?:cron:|System(?: Message)?\]|Inter-session message\]|OpenClaw heartbeat)"
    r"|Read HEARTBEAT\.md|A new session was started via|Pre-compaction memory flush"
    r"|<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>)"
)
_PREAMBLE = re.compile(
    r"(?:[^\n]{0,60}\(untrusted[^\n)]{0,40}\):\n```json\n.*?\n```\s*"
    r"|<relevant-memories>.*?</relevant-memories>\s*|System(?: \(untrusted\))?: \[[^\n]*\s*)*",
    re.S,
)


def recognises(record: Record) -> bool:
    return (kind_of(record) == "session" and "id" in record) or _is_message(record)


def read(records: Records, session: str | None = None, key: str = "") -> Iterator[Part]:
    """`session` and `key` are what a database says of these records."""
    is_live, folder, subagent = on_live_branch(records), None, ":subagent:" in key
    found = False
    for index, (line, record) in enumerate(records):
        if kind_of(record) == "session":
            session = session or label(record.get("id"))
            folder = folder or label(record.get("cwd"))
        elif is_live(index):
            turns = _turns(label(record.get("id")) or f"L{line}", record, ":cron:" in key)
            subagent = subagent or any(
                turn.role == "user" and _SUBAGENT.match(turn.text) for turn in turns
            )
            found = True
            yield Part("openclaw", session, None, as_system(turns) if subagent else turns, folder)
    if not found:
        yield Part("openclaw", session, folder=folder)


def _is_message(record: Record) -> bool:
    return kind_of(record) == "message" and isinstance(record.get("message"), dict)


def _turns(id: str, record: Record, scheduled: bool) -> list[Turn]:
    if not _is_message(record):
        return []
    message = {"role": None} | record["message"]
    if message["role"] == "toolResult":
        message = _with_verdict(message)
    elif message["role"] == "bashExecution" and message.get("cancelled"):
        return []
    sender = mapping(message.get("provenance")).get("kind", "external_user")
    split = all_injected if scheduled or sender != "external_user" else _split
    return turns_of(id, message, record.get("timestamp", message.get("timestamp")), split)


def _with_verdict(result: Record) -> Record:
    """To OpenClaw a command that exits with 1, or is still running, is no error of the tool."""
    details = mapping(result.get("details"))
    if result.get("isError") or details.get("status") in ("error", "failed"):
        return result | {"isError": True}
    if details.get("status") in ("running", "approval-pending"):
        return result | {"isError": None}
    if not is_shell(result.get("toolName")):
        return result | {"isError": False}
    return result | {"isError": output_of(text_of(result.get("content")), details, False).failed}


def _split(text: str) -> tuple[str, str]:
    preamble = _PREAMBLE.match(text)
    end = preamble.end() if preamble else 0
    return (text, "") if _HARNESS_TEXT.match(text, end) else (text[:end], text[end:])
