"""The files and commands that a lesson is about: those that its words name, and its rules'."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from refl.claims.tools import CODE, COMMAND, TOOLS
from refl.claims.words import is_common, stem
from refl.enforce.patterns import stages_of
from refl.enforce.rule import Rule
from refl.enforce.wildcards import spelled_out

_LONGEST_TEXT, _MOST = 2000, 24  # characters that are read, and triggers of each sort
_TOKEN = re.compile(r"(?:[^\s`\"'“”‘’(),;{}<>]|\{[^\s{}]*\})+")  # noqa: RUF001
_PATH = re.compile(r"[\w.*?/@~{},\[\]+-]+")
_FILE = re.compile(r".*\w\.[a-z][a-z0-9]{0,7}|\.[a-z][\w.*-]+|[A-Z][a-z]+file|.*\*.*\.[\w{},]+")
_NAMED_FOLDER = re.compile(r"\b(?:the|our) `?([\w.-]+)`? (?:folder|directory|dir)\b")
_NO_FOLDER = {"current", "working", "home", "root", "same", "project", "parent", "top", "whole"}
_PROGRAM = re.compile(r"[a-z][a-z0-9_+-]*[a-z0-9+]|\.?/?[\w./-]+\.(?:sh|py)")
# Words after which a tool's name stands.
_BEFORE_A_PROGRAM = re.compile(
    r"\b(?i:us(?:e|ing)|run(?:ning)?|call(?:ing)?|with|via|to|not|no|never|of|before|after)"
    r" (?=([a-z][a-z0-9_+-]*[a-z0-9+])(?![\w/]|\.\w))"
)
_WORD = re.compile(r"(?<![\w./-])[A-Za-z][a-z0-9]+(?![\w/-]|\.\w)")
# So many calls begin with these that the name alone says nothing.
_EVERYDAY = {"git", "python", "python3", "bash", "sh", "cd", "ls", "echo", "cat"}


class Triggers(NamedTuple):
    files: list[str]  # globs
    commands: list[str]  # a program, alone or with its subcommand


def triggers_of(text: str, rules: Iterable[Rule]) -> Triggers:
    """A name that is no file or program does no harm: no call will touch it."""
    text = text[:_LONGEST_TEXT]
    files, commands = [f"**/{path}" for path in paths_in(text)], list(_commands_in(text))
    for rule in rules:
        files += rule.files
        commands += [each for pattern in rule.commands for each in _commands_of(pattern)]
    globs = (one for glob in files for one in spelled_out(glob) if one.strip("*/."))
    narrowed = {each.split()[0] for each in commands if " " in each}
    commands = [each for each in commands if each not in narrowed and each not in _EVERYDAY]
    return Triggers(list(dict.fromkeys(globs))[:_MOST], list(dict.fromkeys(commands))[:_MOST])


def paths_in(text: str) -> Iterator[str]:
    """Paths, folders and globs, without what ties them to a top or a home."""
    for token in _TOKEN.findall(text):
        token = token.rstrip(".:!?")
        if token.startswith("**") and token.endswith("**"):  # Markdown's bold
            token = token.strip("*")
        if _PATH.fullmatch(token) and ("/" in token or _FILE.fullmatch(token)):
            path = re.sub(r"^(?:~|\.+|\*\*)?/+", "", token)
            if any(map(str.isalpha, path)):
                yield path
    yield from (f"{name}/" for name in _NAMED_FOLDER.findall(text) if name not in _NO_FOLDER)


def _commands_in(text: str) -> Iterator[str]:
    for code in CODE.findall(text):
        program, *rest = code.split() or [""]
        if _PROGRAM.fullmatch(program):
            has_subcommand = rest and re.fullmatch(r"[a-z][\w:-]*", rest[0])
            name = program.rpartition("/")[2]
            yield f"{name} {rest[0]}" if has_subcommand else name
    prose = CODE.sub("X", text)
    yield from map(" ".join, COMMAND.findall(prose))
    yield from (word for word in _BEFORE_A_PROGRAM.findall(prose) if not is_common(word))
    yield from (word for word in map(str.lower, _WORD.findall(prose)) if stem(word) in TOOLS)


def _commands_of(pattern: str) -> Iterator[str]:
    for stage in stages_of(pattern):
        plain = [word for word in stage.words if not word[0].startswith("-")]
        subcommands = [each for each in plain[0] if "*" not in each] if plain else []
        for program in (each.rpartition("/")[2] for each in stage.programs if "*" not in each):
            yield from [f"{program} {each}" for each in subcommands] or [program]
