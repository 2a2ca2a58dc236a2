"""Whether a call breaks a rule. What a kind of rule needs is imported when one applies."""

import re
from collections.abc import Iterator

from refl.enforce.calls import Breach, ToolCall
from refl.enforce.patterns import may_match, pattern_clues
from refl.enforce.rule import Rule
from refl.enforce.shell.signs import WRITERS, unquoted

__all__ = ["Breach", "breach", "breaches", "clues", "why_unchecked"]


def breach(rule: Rule, call: ToolCall) -> Breach | None:
    return next(breaches(rule, call), None)


def breaches(rule: Rule, call: ToolCall) -> Iterator[Breach]:
    in_command = _may_be_in_command(rule, call)
    if rule.kind in ("path", "content"):
        if in_command or call.edits:
            from refl.enforce.file_rules import file_breaches

            yield from file_breaches(rule, call if in_command else call._replace(command=None))
    elif in_command:
        from refl.enforce.command_rules import command_breaches

        yield from command_breaches(rule, call)


def why_unchecked(rule: Rule, call: ToolCall) -> str | None:
    """Why a command that may break the rule could not be followed to its end."""
    if not _may_be_in_command(rule, call):
        return None
    from refl.enforce.shell.script import script_of

    return script_of(call.command or "").unread


def _may_be_in_command(rule: Rule, call: ToolCall) -> bool:
    text = unquoted(call.command or "")
    if not text or (rule.kind == "order" and call.ran is None):
        return False
    if rule.kind in ("path", "content"):
        return any(clue in text for clue in clues(rule))
    return any(may_match(pattern, text) for pattern in rule.commands)


def clues(rule: Rule) -> tuple[str, ...]:
    """One of these is in the `unquoted` text of every command that breaks the rule."""
    if rule.kind == "path":
        return (">", *WRITERS)  # not the path, which the command's folder may hold
    if rule.kind == "content":
        found = [
            max(re.findall(r"\w+|[^\s'\"\\]", text), key=len, default="") for text in rule.text
        ]
    else:
        found = [clue for pattern in rule.commands for clue in pattern_clues(pattern)]
    return ("",) if "" in found else tuple(dict.fromkeys(found))
