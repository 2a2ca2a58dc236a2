"""Claude Code's session files."""

from refl.formats.transcripts.model import Record, Records, Transcript, label, turns_of

_NOT_THE_PERSON = ("isMeta", "isSidechain", "isCompactSummary", "isVisibleInTranscriptOnly")


def recognises(record: Record) -> bool:
    return _is_message(record) or (
        "type" in record and bool({"sessionId", "leafUuid"} & set(record))
    )


def read(records: Records) -> list[Transcript]:
    # A resumed session's file can open with turns from the session before it.
    sessions: list[Transcript] = []
    for line, record in records:
        if not _is_message(record):
            continue
        session = label(record.get("sessionId"))
        if not sessions or session not in (None, sessions[-1].session):
            sessions.append(Transcript("claude-code", session))
        role = "system" if any(map(record.get, _NOT_THE_PERSON)) else record["type"]
        id = label(record.get("uuid")) or f"L{line}"
        content = record["message"].get("content")
        sessions[-1].turns += turns_of(id, role, content, None, record.get("timestamp"))
    return sessions or [Transcript("claude-code")]


def _is_message(record: Record) -> bool:
    return record.get("type") in ("user", "assistant") and isinstance(record.get("message"), dict)
