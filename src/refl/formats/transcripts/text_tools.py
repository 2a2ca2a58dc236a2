"""Agents that call tools in plain text, and get the output back in `user` messages."""

import re

from refl.errors import BadInput
from refl.formats.transcripts.messages import text_of
from refl.formats.transcripts.model import Record, Turn, role_of

_OUTPUT = re.compile(
    r"<(?:tool_(?:response|result|output)s?|function_results?|observation|returncode)[ >]"
    r"|EXECUTION RESULT of \[|OBSERVATION:|Observation:\n|Call id: \S+\nObservation:"
    r"|\[\w+(?: for [^\n]{1,2000})?\] Result:|exitcode: -?\d+ \(execution "
)
_ACTION = re.compile(r"^Action(?: \d+)?:", re.M)
_CLINE_DETAILS = re.compile(r"^<environment_details>$", re.M)


def is_action(turns: list[Turn]) -> bool:
    return any(
        turn.role == "assistant" and "Action" in turn.text and _ACTION.search(turn.text)
        for turn in turns
    )


def is_tool_output(message: Record, after_action: bool) -> bool:
    """A person may open with "Observation:" too, so that counts only after an action."""
    text = _user_text(message)
    return bool(text) and bool(
        message.get("tool_call_id")
        or message.get("message_type") == "observation"
        or _OUTPUT.match(text)
        or (after_action and text.startswith("Observation"))
    )


def refuse_cline(message: Record, name: str) -> None:
    """Its prompts, files and tool output share the person's messages, with no sure boundary."""
    text = _user_text(message)
    if "</environment_details>" in text and _CLINE_DETAILS.search(text):
        raise BadInput(
            f"{name} is a history of Cline, Roo Code or Kilo Code, which refl does not read: "
            "it does not keep your words apart from tool output",
            "State a lesson with `refl remember`, or give that agent refl's MCP server.",
        )


def _user_text(message: Record) -> str:
    return (
        text_of(message.get("content")).lstrip() if role_of(message.get("role")) == "user" else ""
    )
