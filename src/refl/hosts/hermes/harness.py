"""What Hermes adds to the user's words and to a tool's output."""

import re

from refl.formats.transcripts.model import label
from refl.formats.transcripts.outputs import Output, envelope, output_of

_SUMMARY = ("[CONTEXT COMPACTION", "[CONTEXT SUMMARY]")
# A summary can be joined to the front or the back of a real message.
_SUMMARY_END = re.compile(r"--- END OF CONTEXT SUMMARY[^\n]*")
_BEFORE_SUMMARY = re.compile(r"\[PRIOR CONTEXT[^\n]*\n(.*?)(\[END OF PRIOR CONTEXT.*)", re.S)
_HARNESS_TEXT = re.compile(
    r"\[(?:IMPORTANT:|SYSTEM:|System:|ASYNC DELEGATION|Your active task list"
    r"|Continuing toward your standing goal|The user sent a text document)"
    r"|You've reached the maximum number of tool-calling iterations"
    r"|You just executed tool calls but returned an empty response"
    r"|Review the conversation above and (?:consider|update)"
)
# Up to the last closing bracket: a note quotes others, and may hold brackets of theirs.
_NOTES = re.compile(
    r"\[(?:System note:|Note: model was|Replying to|The user (?:sent|attached) ).*\](?:\n\n|\Z)"
    r"|.*\n\n\[New message\]\n",
    re.S,
)
_UNTRUSTED = re.compile(
    r"<untrusted_tool_result[^>]*>\n(?>.*?\n\n)(.*)\n</untrusted_tool_result>", re.S
)
_SKILL_INVOCATION = "[IMPORTANT: The user has invoked the "
_AFTER_SKILL = "The user has provided the following instruction alongside the skill invocation: "
_BEFORE_BUNDLE = re.compile(r"\nUser instruction: (.*)", re.S)
_STEERING = re.compile(r"(?:\A|\n\n)\[OUT-OF-BAND USER MESSAGE[^\]\n]{0,400}\]\n")
_STEERING_END = "\n[/OUT-OF-BAND USER MESSAGE]"
_DENIAL = re.compile(
    r'BLOCKED: [\w ]{1,30} denied by user\. Reason given by the user: "(.*)"\. The user has NOT',
    re.S,
)
_UNANSWERED = ("The user did not provide a response", "[")
_NOT_APPROVED = ("blocked", "pending_approval", "approval_required")


def split_summary(text: str) -> tuple[str, str]:
    """A compaction summary, and the rest of the message."""
    if merged := _BEFORE_SUMMARY.match(text):
        return merged[2], merged[1].strip()
    if not text.startswith(_SUMMARY):
        return "", text
    end = _SUMMARY_END.search(text)
    return (text[: end.end()], text[end.end() :].strip()) if end else (text, "")


def split(text: str) -> tuple[str, str]:
    if text.startswith(_SKILL_INVOCATION):
        return text, _after_skill_command(text)
    if _STEERING.match(text):
        return split_steering(text)
    notes = _NOTES.match(text)
    end = notes.end() if notes else 0
    if _HARNESS_TEXT.match(text) or _HARNESS_TEXT.match(text, end):
        return text, ""
    return text[:end], text[end:]


def _after_skill_command(text: str) -> str:
    """It comes after one skill's body, and before those of a bundle."""
    if " skill bundle," in text.partition("\n")[0]:
        found = _BEFORE_BUNDLE.search(text.partition("\n\n[Loaded as part of the ")[0])
        return found[1] if found else ""
    _, marker, typed = text.rpartition(_AFTER_SKILL)
    return typed.partition("\n\n[Runtime note:")[0] if marker else ""


def split_steering(text: str) -> tuple[str, str]:
    """A tool's result, and the messages that the user sent mid-turn, which Hermes appends to it."""
    if not text.endswith(_STEERING_END):
        return text, ""
    end, messages = len(text), []
    # A page that the agent fetched may imitate the marker, but only inside its wrapper.
    openings = _STEERING.finditer(text, text.rfind("</untrusted_tool_result>") + 1)
    for opening in reversed(list(openings)):
        if not text.endswith(_STEERING_END, opening.end(), end):
            break
        messages.append(text[opening.end() : end - len(_STEERING_END)])
        end = opening.start()
    return text[:end], "\n\n".join(reversed(messages))


def typed_in_result(text: str, tool: str | None) -> str:
    """The reason that the user gave for denying a call, or their own answer to a question."""
    fields = {} if (tool or "").startswith("mcp") else envelope(text)
    if denial := _DENIAL.match(label(fields.get("error")) or ""):
        return denial[1]
    if tool not in ("clarify", None) or "choices_offered" not in fields:
        return ""
    answer, choices = label(fields.get("user_response")) or "", fields["choices_offered"]
    picked = isinstance(choices, list) and answer in choices
    return "" if picked or answer.startswith(_UNANSWERED) else answer


def output(text: str) -> Output:
    if wrapped := _UNTRUSTED.match(text):
        text = wrapped[1]
    fields = envelope(text)
    if not fields:
        return output_of(text, {}, otherwise=text.startswith("Error executing tool"))
    bodies = (fields.get(key) for key in ("output", "content", "error"))
    strings = [each for each in bodies if isinstance(each, str)]
    text = "\n".join(strings).strip() if strings else text
    if fields.get("status") in _NOT_APPROVED:
        return Output(text, None, ran=False)
    failed = bool(fields.get("error")) or fields.get("success") is False
    return output_of(text, {"is_error": failed, "exit_code": fields.get("exit_code")})
