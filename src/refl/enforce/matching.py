"""Whether a call breaks a rule. What a kind of rule needs is imported when one applies."""

import re
from collections.abc import Iterator

from refl.enforce.calls import Breach, ToolCall
from refl.enforce.patterns import pattern_clues
from refl.enforce.rule import Rule
from refl.enforce.shell.signs import WRITERS, unquoted

__all__ = ["Breach", "breach", "breaches", "clues"]


def breach(rule: Rule, call: ToolCall) -> Breach | None:
    return next(breaches(rule, call), None)


def breaches(rule: Rule, call: ToolCall) -> Iterator[Breach]:
    in_command = call.command and any(clue in unquoted(call.command) for clue in clues(rule))
    if rule.kind in ("path", "content"):
        if in_command or call.edits:
            from refl.enforce.file_rules import file_breaches

            yield from file_breaches(rule, call if in_command else call._replace(command=None))
    elif in_command and (rule.kind == "command" or call.ran is not None):
        from refl.enforce.command_rules import command_breaches

        yield from command_breaches(rule, call)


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
