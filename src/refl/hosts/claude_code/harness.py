"""What a person typed, among the texts that Claude Code writes in their name."""

import re

from refl.formats.transcripts.answers import typed_answers
from refl.formats.transcripts.model import Record, label, mapping

_HARNESS_TEXT = re.compile(
    r"<(?:local-command-\w+|bash-(?:input|stdout|stderr)|\w+-notification|teammate-message)[ >]"
    r"|\[Request interrupted by user[^\]]*\]\Z|Operation stopped by hook|Stop hook feedback:"
    r"|This session is being continued from a previous conversation"
)
_CONTEXT = re.compile(r"(?:<(ide_\w+|system-reminder)>.*?</\1>\s*)*", re.S)
_COMMAND = ("<command-name>", "<command-message>")
_PLAN = "Implement the following plan:\n\n"
_AFTER_PLAN = "\n\nIf you need specific details from before exiting plan mode"
_PLAN_FEEDBACK = "\n\nUser feedback on this plan: "
_REFUSAL = re.compile(
    r"(?:The user doesn't want to proceed with this tool use"
    r"|Permission for this tool use was denied)"
    r"\.[^\n]{0,200}[Tt]he user said:\s*"
)
_AFTER_REASON = re.compile(r"\n\n(?:<system-reminder>|Note: The user's next message)")
_CHAT_INSTEAD = "The user wants to clarify these questions."  # a button's text, with the questions


def split(text: str) -> tuple[str, str]:
    if _HARNESS_TEXT.match(text):
        return text, ""
    if text.startswith(_COMMAND):
        return text, text.partition("<command-args>")[2].rpartition("</command-args>")[0].strip()
    if text.startswith(_PLAN) and _AFTER_PLAN in text:
        return split_plan(text)
    context = _CONTEXT.match(text)
    end = context.end() if context else 0
    return text[:end], text[end:]


def split_plan(text: str) -> tuple[str, str]:
    """A plan that the agent wrote comes back as a prompt once the person accepts it."""
    plan, marker, feedback = text.rpartition(_PLAN_FEEDBACK)
    return (plan, feedback) if marker and _AFTER_PLAN not in feedback else (text, "")


def reason_for_refusing(result: str, tool: str | None, record: Record) -> str:
    """`result` is that of a call which did not run."""
    if not (refusal := _REFUSAL.match(result)) or record.get("feedbackTyped") is False:
        return ""
    if typed := label(record.get("userFeedback")):
        reason = typed
    elif tool and tool.startswith("mcp__") and "toolDenialKind" not in record:
        return ""  # a server can word its error in the same way
    else:
        reason = _AFTER_REASON.split(result[refusal.end() :], maxsplit=1)[0]
    return "" if reason.startswith(_CHAT_INSTEAD) else reason


def answers_in(record: Record) -> str:
    """`record` holds the result of AskUserQuestion."""
    result = mapping(record.get("toolUseResult"))
    notes = (
        label(mapping(each).get("notes")) for each in mapping(result.get("annotations")).values()
    )
    typed = typed_answers(result.get("questions"), result.get("answers"))
    return "\n\n".join(filter(None, (typed, *notes)))
