"""What Codex's tool calls really did, which is spread over several records."""

import re
from dataclasses import replace

from refl.formats.transcripts.answers import typed_answers
from refl.formats.transcripts.calls import command_line, decoded
from refl.formats.transcripts.messages import Header, text_of
from refl.formats.transcripts.model import Call, Record, Result, Turn, label, mapping, time_of
from refl.formats.transcripts.outputs import Output, exit_code

_STILL_RUNNING = re.compile(r"^Process running with session ID (\d+)$", re.M)
_TOOL_ERROR = re.compile(
    r"apply_patch verification failed|failed to parse function|unsupported call"
)
_NOT_A_NEW_COMMAND = ("user_shell", "unified_exec_interaction")  # the person's own, and a poll
_FAILED = {"completed": False, "failed": True}


class Tools:
    def __init__(self) -> None:
        self._direct: set[str | None] = set()  # the calls that have records of their own
        self._started_by: dict[str, str | None] = {}
        self._polls: dict[str | None, str | None] = {}
        self._questions: dict[str | None, object] = {}

    def completed(self, line: int, record: Record, turns: list[Turn]) -> list[Turn]:
        """A record's turns, with what only its neighbours or its event can tell."""
        payload = mapping(record.get("payload"))
        if payload.get("type") == "item_completed":
            item = mapping(payload.get("item"))
            header = Header(f"L{line}", None, time_of(record.get("timestamp")))
            return [] if label(item.get("id")) in self._direct else _steps(header, item)
        match turns:
            case [Turn(tool=Call() as call) as turn]:
                return [replace(turn, tool=self._called(call, payload))]
            case [Turn(tool=Result() as result) as turn]:
                settled = replace(turn, tool=self._settled(result, turn.text, payload))
                return [settled, *self._answer(result, turn)]
        return turns

    def _called(self, call: Call, payload: Record) -> Call:
        if call.tool == "exec" and payload.get("type") == "custom_tool_call":
            return Call(call.id, call.tool)  # JavaScript, whose commands come as events
        self._direct.add(call.id)
        if call.tool == "write_stdin":
            process = str(_arguments(payload).get("session_id"))
            self._polls[call.id] = self._started_by.get(process)
        elif call.tool == "request_user_input":
            self._questions[call.id] = _arguments(payload).get("questions")
        return call

    def _settled(self, result: Result, text: str, payload: Record) -> Result:
        """A slow command's exit code comes with a later poll. That result is the command's."""
        call_id, failed = result.call_id, result.failed
        started_by = self._polls.pop(call_id, None)
        if running := _STILL_RUNNING.search(text_of(payload.get("output"))[:200]):
            self._started_by[running[1]] = started_by or call_id
        elif failed is not None:
            call_id = started_by or call_id
        elif _TOOL_ERROR.match(text):
            failed = True
        elif text.startswith("Success. Updated"):
            failed = False
        return Result(call_id, failed)

    def _answer(self, result: Result, turn: Turn) -> list[Turn]:
        if not (questions := self._questions.pop(result.call_id, None)):
            return []
        typed = typed_answers(questions, mapping(decoded(turn.text)).get("answers"))
        return Header(turn.id, None, turn.timestamp).says("user", typed)


def _arguments(call: Record) -> Record:
    return mapping(decoded(call.get("arguments")))


def _steps(header: Header, item: Record) -> list[Turn]:
    """A command or a patch that a script ran, as a call and its result."""
    id, status = label(item.get("id")) or header.id, str(item.get("status"))
    if item.get("type") == "CommandExecution" and item.get("source") not in _NOT_A_NEW_COMMAND:
        calls = [(id, "shell", {"command": command_line(item.get("command"))})]
    elif item.get("type") == "FileChange":
        paths = enumerate(mapping(item.get("changes")))
        calls = [(f"{id}.{number}", "apply_patch", {"path": path}) for number, path in paths]
    else:
        return []
    text = label(item.get("aggregated_output"), text_of([item.get("stdout"), item.get("stderr")]))
    failed = _FAILED.get(status) if (code := exit_code(item)) is None else code != 0
    output = (
        Output(text or "", None, ran=False) if status == "declined" else Output(text or "", failed)
    )
    return [
        turn for call in calls for turn in (header.calls(*call), header.returns(call[0], output))
    ]
