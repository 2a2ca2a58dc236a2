"""OpenClaw's session records, with or without ids, as turns."""

from collections.abc import Iterator

from refl.formats.transcripts.answers import typed_answers
from refl.formats.transcripts.calls import is_shell
from refl.formats.transcripts.messages import Header, all_injected, as_system, text_of, turns_of
from refl.formats.transcripts.model import (
    Part,
    Record,
    Records,
    Turn,
    kind_of,
    label,
    mapping,
    objects,
    time_of,
)
from refl.formats.transcripts.outputs import output_of
from refl.hosts.openclaw import harness
from refl.hosts.openclaw.branches import on_live_branch
from refl.hosts.openclaw.starts import Start


def recognises(record: Record) -> bool:
    return (kind_of(record) == "session" and "id" in record) or _is_message(record)


def read(records: Records, session: str | None, start: Start) -> Iterator[Part]:
    """`session` and `start` are what a database or an index says of these records."""
    is_live, folder, subagent = on_live_branch(records), None, start.by_agent
    questions = _Questions()
    found = False
    for index, (line, record) in enumerate(records):
        if kind_of(record) == "session":
            session = session or label(record.get("id"))
            folder = folder or label(record.get("cwd"))
        elif is_live(index):
            id = label(record.get("id")) or f"L{line}"
            turns = _turns(id, record, start.by_program, questions)
            subagent = subagent or any(
                turn.role == "user" and harness.SUBAGENT.match(turn.text) for turn in turns
            )
            found = True
            turns = as_system(turns) if subagent else turns
            yield Part("openclaw", session, None, turns, folder, scripted=start.by_program)
    if not found:
        yield Part("openclaw", session, folder=folder)


def _is_message(record: Record) -> bool:
    return kind_of(record) == "message" and isinstance(record.get("message"), dict)


class _Questions:
    """Whoever started a turn is the one whom the agent asks."""

    def __init__(self) -> None:
        self._asked: dict[str | None, object] = {}
        self._owner_is_asked = True

    def typed_answer(self, message: Record) -> str:
        if message["role"] == "user":
            self._owner_is_asked = _is_from_owner(message)
        for block in objects(message.get("content")):
            if block.get("name") == "ask_user" and self._owner_is_asked:
                arguments = mapping(block.get("arguments"))
                self._asked[label(block.get("id"))] = arguments.get("questions")
        if message["role"] != "toolResult":
            return ""
        answers = mapping(mapping(message.get("details")).get("answers")).get("answers")
        return typed_answers(self._asked.pop(label(message.get("toolCallId")), None), answers)


def _turns(id: str, record: Record, scripted: bool, questions: _Questions) -> list[Turn]:
    if not _is_message(record):
        return []
    message = {"role": None} | record["message"]
    if message["role"] == "toolResult":
        message = _with_verdict(message)
    elif message["role"] == "bashExecution" and message.get("cancelled"):
        return []
    time = record.get("timestamp", message.get("timestamp"))
    if scripted:
        return turns_of(id, message, time, all_injected)
    split = harness.split if _is_from_owner(message) else all_injected
    turns = turns_of(id, message, time, split)
    return turns + Header(id, None, time_of(time)).says("user", questions.typed_answer(message))


def _is_from_owner(message: Record) -> bool:
    sender = mapping(message.get("provenance")).get("kind", "external_user")
    is_owner = mapping(message.get("__openclaw")).get("senderIsOwner")  # older versions don't say
    return sender == "external_user" and is_owner is not False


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
