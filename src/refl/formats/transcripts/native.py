"""refl's own format: a session object, a bare list of messages, or one message a line."""

from refl.formats.transcripts.model import Record, Records, Transcript, label, turns_of


def recognises(record: Record) -> bool:
    return _messages(record) is not None or _is_message(record)


def read(records: Records) -> list[Transcript]:
    sessions: dict[tuple[str | None, str | None], Transcript] = {}
    for position, record in records:
        messages = _messages(record)
        numbered = [(position, record)] if messages is None else enumerate(messages, 1)
        for number, message in numbered:
            if not isinstance(message, dict) or not _is_message(message):
                continue
            session = label(message.get("session_id"), record.get("session_id"))
            user = label(message.get("user_id"), record.get("user_id"))
            transcript = sessions.setdefault((session, user), Transcript("refl", session, user))
            transcript.turns += turns_of(
                label(message.get("id")) or str(number),
                message["role"],
                message["content"],
                message.get("name"),
                message.get("timestamp"),
            )
    return list(sessions.values())


def _messages(record: Record) -> list[object] | None:
    messages = record.get("messages", record.get("interactions"))
    return messages if isinstance(messages, list) else None


def _is_message(record: Record) -> bool:
    return isinstance(record.get("role"), str) and "content" in record
