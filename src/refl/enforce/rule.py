"""A rule, as it stands under `enforce:` in a memory's frontmatter."""

from typing import Literal, NamedTuple

Kind = Literal["command", "content", "order", "path"]
Action = Literal["deny", "ask", "warn"]


class Example(NamedTuple):
    command: str | None = None
    ran: tuple[str, ...] = ()  # before that command
    file: str | None = None
    adds: str = ""  # to that file
    branch: str | None = None  # on which the command runs


class Rule(NamedTuple):
    kind: Kind
    action: Action = "deny"
    commands: tuple[str, ...] = ()  # each a program with the words that it must have
    first: tuple[str, ...] = ()  # all must have run before one of `commands`; `a or b` is either
    files: tuple[str, ...] = ()  # globs
    text: tuple[str, ...] = ()  # code that must not be added to those files
    unless: tuple[str, ...] = ()  # the commands, or the files, that are exempt
    branches: tuple[str, ...] = ()  # on which, or for a push to which, `commands` are meant
    instead: str = ""
    stops: Example | None = None
    allows: Example | None = None


def without_examples(rule: Rule) -> Rule:
    return rule._replace(stops=None, allows=None)
