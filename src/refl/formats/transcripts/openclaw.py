"""OpenClaw's JSONL session files, with or without record ids."""

from refl.formats.transcripts.model import Record, Records, Transcript, label, turns_of


def recognises(record: Record) -> bool:
    return (record.get("type") == "session" and "id" in record) or _is_message(record)


def read(records: Records) -> list[Transcript]:
    transcript = Transcript("openclaw")
    for line, record in records:
        if record.get("type") == "session":
            transcript.session = transcript.session or label(record.get("id"))
        elif _is_message(record):
            message = record["message"]
            transcript.turns += turns_of(
                label(record.get("id")) or f"L{line}",
                str(message.get("role")),
                message.get("content"),
                None,
                record.get("timestamp"),
            )
    return [transcript]


def _is_message(record: Record) -> bool:
    return record.get("type") == "message" and isinstance(record.get("message"), dict)
