"""What Hermes adds to the user's words and to a tool's output."""

import re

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
    notes = _NOTES.match(text)
    end = notes.end() if notes else 0
    if _HARNESS_TEXT.match(text) or _HARNESS_TEXT.match(text, end):
        return text, ""
    return text[:end], text[end:]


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
