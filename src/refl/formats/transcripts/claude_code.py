"""Claude Code's session files."""

import re
from collections.abc import Iterator

from refl.formats.transcripts.messages import as_system, turns_of
from refl.formats.transcripts.model import Part, Record, Records, kind_of, label, mapping

_NOT_THE_PERSON = ("isMeta", "isCompactSummary", "isVisibleInTranscriptOnly")
_NOT_THE_AGENT = ("isSidechain", "isApiErrorMessage")
_HARNESS_TEXT = re.compile(
    r"<(?:command-(?:name|message)|local-command-\w+|bash-(?:input|stdout|stderr)"
    r"|task-notification|teammate-message)[ >]|\[Request interrupted by user[^\]]*\]\Z"
)


def recognises(record: Record) -> bool:
    return (
        _message(record) is not None
        or record.get("type") == "file-history-snapshot"
        or ("type" in record and bool({"sessionId", "leafUuid"} & set(record)))
    )


def read(records: Records, subagent: str | None = None) -> Iterator[Part]:
    """`subagent` names the subagent whose file this is. Its records carry its parent's session."""
    session, folder, found = None, None, False
    for line, record in records:
        if (message := _message(record)) is None:
            continue
        # A resumed session's file can open with turns from the session before it.
        if (named := label(record.get("sessionId"))) not in (None, session):
            session, folder = named, None
        folder = folder or label(record.get("cwd"))  # later ones follow the agent's `cd`
        id = label(record.get("uuid")) or f"L{line}"
        turns = turns_of(id, message, record.get("timestamp"), _split)
        if subagent or any(map(record.get, _NOT_THE_AGENT)):
            turns = as_system(turns)
        name = f"{session}:{subagent}" if session and subagent else session
        found = True
        yield Part("claude-code", name, None, turns, folder, scripted=_is_scripted(record))
    if not found:
        yield Part("claude-code")


def _is_scripted(record: Record) -> bool:
    entrypoint = label(record.get("entrypoint")) or ""
    return entrypoint.startswith("sdk-") or entrypoint in ("mcp", "claude-code-github-action")


def _message(record: Record) -> Record | None:
    kind, message = kind_of(record), record.get("message")
    if kind in ("user", "assistant") and isinstance(message, dict):
        return {"role": _role(kind, record), "content": message.get("content")}
    # What the user types while the agent is working is recorded only as an attachment.
    queued = mapping(record.get("attachment"))
    if queued.get("type") == "queued_command" and queued.get("commandMode") == "prompt":
        return {"role": _role("user", record | queued), "content": queued.get("prompt")}
    return None


def _role(role: str, fields: Record) -> str:
    sender = mapping(fields.get("origin")).get("kind", "human")
    harness = any(map(fields.get, _NOT_THE_PERSON)) or (role == "user" and sender != "human")
    return "system" if harness else role


def _split(text: str) -> tuple[str, str]:
    return (text, "") if _HARNESS_TEXT.match(text) else ("", text)
