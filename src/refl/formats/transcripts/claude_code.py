"""Claude Code's session files."""

import re
from collections.abc import Iterator

from refl.formats.transcripts.messages import all_injected, as_system, turns_of
from refl.formats.transcripts.model import Part, Record, Records, label, mapping

_NOT_THE_PERSON = ("isMeta", "isCompactSummary", "isVisibleInTranscriptOnly")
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
        split = all_injected if any(map(record.get, _NOT_THE_PERSON)) else _split
        id = label(record.get("uuid")) or f"L{line}"
        turns = turns_of(id, message, record.get("timestamp"), split)
        flagged = message["role"] == "assistant" and split is all_injected
        if subagent or flagged or record.get("isSidechain") or record.get("isApiErrorMessage"):
            turns = as_system(turns)
        name = f"{session}:{subagent}" if session and subagent else session
        found = True
        yield Part("claude-code", name, None, turns, folder)
    if not found:
        yield Part("claude-code")


def _message(record: Record) -> Record | None:
    kind, message = record.get("type"), record.get("message")
    if kind in ("user", "assistant") and isinstance(message, dict):
        return {"role": kind, "content": message.get("content")}
    # What the user types while the agent is working is recorded only as an attachment.
    queued = mapping(record.get("attachment"))
    if queued.get("type") == "queued_command" and queued.get("commandMode") == "prompt":
        human = mapping(queued.get("origin")).get("kind", "human") == "human"
        role = "user" if human and not queued.get("isMeta") else "system"
        return {"role": role, "content": queued.get("prompt")}
    return None


def _split(text: str) -> tuple[str, str]:
    return (text, "") if _HARNESS_TEXT.match(text) else ("", text)
