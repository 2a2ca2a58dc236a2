"""refl's own format, which takes in OpenAI's, Anthropic's and Reflexio's message lists."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from refl.formats.transcripts.messages import all_injected, is_message, turns_of
from refl.formats.transcripts.model import MESSAGE_LISTS, Part, Record, Records, label, role_of
from refl.formats.transcripts.text_tools import is_action, is_tool_output, refuse_cline
from refl.notices import notify

_OUTCOMES = {
    **dict.fromkeys(("success", "succeeded", "pass", "passed", "true", "1"), "success"),
    **dict.fromkeys(("failure", "failed", "fail", "false", "0"), "failure"),
}


@dataclass(slots=True)
class _Session:
    """What a session's earlier messages said."""

    listed: int = 0  # a session may be spread over several objects, and ids must not repeat
    user: str | None = None
    folder: str | None = None
    repository: str | None = None
    acted: bool = False  # the last message was a tool call in plain text


def recognises(record: Record) -> bool:
    return _messages(record) is not None or is_message(record)


def read(records: Records, path: Path | None = None) -> Iterator[Part]:
    sessions: dict[str | int, _Session] = {}
    unknown: set[str] = set()
    name = str(path or "The data")
    for place, (position, record) in enumerate(records, 1):
        messages = _messages(record)
        if messages is None:
            if is_message(record):
                refuse_cline(record, name)
                yield _part(sessions, {}, record, position, 0, None)
            continue
        outcome = _outcome(record, unknown)
        session = sessions.setdefault(label(record.get("session_id")) or place, _Session())
        for message in messages:
            session.listed += 1
            if isinstance(message, dict) and is_message(message):
                refuse_cline(message, name)
                yield _part(sessions, record, message, session.listed, place, outcome)
        sessions.pop(place, None)
    if unknown:
        notify(f"Ignored the outcome {min(unknown)!r}. An outcome is `success` or `failure`.")


def _part(
    sessions: dict[str | int, _Session],
    outer: Record,
    message: Record,
    number: int,
    place: int,
    outcome: str | None,
) -> Part:
    def field(key: str) -> str | None:
        return label(message.get(key, outer.get(key))) or label(outer.get(key))

    name, user = field("session_id"), field("user_id")
    if (session := sessions.get(name or place)) is None:
        session = sessions[name or place] = _Session()
    # An answer belongs with the person whom it answers.
    if user or role_of(message.get("role")) == "user":
        session.user = user
    session.folder = session.folder or field("cwd")
    session.repository = session.repository or field("repository")
    id = label(message.get("id"), message.get("interaction_id") or None) or str(number)
    split = all_injected if is_tool_output(message, session.acted) else None
    turns = turns_of(id, message, message.get("timestamp", message.get("created_at")), split)
    session.acted = is_action(turns)
    return Part(
        "refl", name, session.user, turns, session.folder, session.repository, outcome, place
    )


def _messages(record: Record) -> Iterable[object] | None:
    for key in MESSAGE_LISTS:
        if isinstance(messages := record.get(key), list | tuple | Iterator):
            return messages
    return None


def outcome_named(said: object) -> str | None:
    return _OUTCOMES.get((label(said) or "").lower())


def _outcome(record: Record, unknown: set[str]) -> str | None:
    said = label(record.get("outcome"), record.get("success"))
    outcome = outcome_named(said)
    if said and not outcome and not unknown:
        unknown.add(said[:40])
    return outcome
