"""The files and commands that a lesson is about: those that its words name, and its rules'."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from refl.claims.tools import CODE, COMMAND, TOOLS
from refl.claims.words import is_common, stem
from refl.enforce.patterns import stages_of
from refl.enforce.rule import Rule
from refl.enforce.wildcards import spelled_out
from refl.recall.anchors.names import PATH, RUNNERS, mentions

_LONGEST_TEXT, _MOST = 2000, 24  # characters that are read, and triggers of each sort
_GLOB = re.compile(r"(?<![\w./*-])[\w./-]*(?:\*\*/[\w./-]*)?\*[\w/*.-]*(?:\{[\w,.]+\})?")
_BOLD = re.compile(r"(?<!/)\*\*(?!/)")
_PROGRAM = re.compile(r"[a-z][a-z0-9_+-]*[a-z0-9+]|\.?/?[\w./-]+\.(?:sh|py)")
# After the first words stands a tool's name. After the others it does if it is no ordinary word.
_NAME = r" (?=([a-z][a-z0-9_+-]*[a-z0-9+])(?![\w/]|\.\w))"
_SURELY = re.compile(rf"\b(?i:us(?:e|ing)|run(?:ning)?|instead of|rather than){_NAME}")
_PERHAPS = re.compile(rf"\b(?i:call(?:ing)?|with|via|to|not|no|never|before|after){_NAME}")
_WORD = re.compile(r"(?<![\w./-])[A-Za-z][a-z0-9]+(?![\w/-]|\.\w)")
_ARTICLES = {"an", "the", "it", "this", "that", "our", "your", "of", "on", "in", "with"}
_ALSO_ENGLISH = {"make", "go", "compose", "bundle", "pub"}
# So many calls begin with these that the name alone says nothing.
_EVERYDAY = {"git", "python", "python3", "bash", "sh", "cd", "ls", "echo", "cat"}


class Triggers(NamedTuple):
    files: list[str]  # globs
    commands: list[str]  # a program, alone or with its subcommand


def triggers_of(text: str, rules: Iterable[Rule]) -> Triggers:
    """A name that is no file or program does no harm: no call will touch it."""
    text = text[:_LONGEST_TEXT]
    files, commands = [f"**/{path}" for path, _ in paths_in(text)], list(_commands_in(text))
    if scripts := [name for name, _ in mentions(text) if name.kind != PATH]:
        commands = [each for each in commands if not each.endswith(" run")]
    for kind, word in scripts:
        commands += [f"{runner} {word}" for runner in RUNNERS if RUNNERS[runner][0] == kind]
    for rule in rules:
        files += rule.files
        commands += [each for pattern in rule.commands for each in _commands_of(pattern)]
    globs = (one for glob in files for one in spelled_out(glob) if one.strip("*/."))
    narrowed = {each.split()[0] for each in commands if " " in each}
    commands = [each for each in commands if each not in narrowed and each not in _EVERYDAY]
    return Triggers(list(dict.fromkeys(globs))[:_MOST], list(dict.fromkeys(commands))[:_MOST])


def paths_in(text: str) -> Iterator[tuple[str, int]]:
    """Each path, folder or glob, and where it starts."""
    globs = {}
    for match in _GLOB.finditer(_BOLD.sub("  ", text)):
        glob = match[0].rstrip(".").removeprefix("./").removeprefix("**/")
        if {".", "/"} & set(glob) and any(map(str.isalpha, glob)):
            globs[match.start()] = glob
    yield from ((glob, start) for start, glob in globs.items())
    for (kind, word), start in mentions(text):
        is_in_a_glob = any(at <= start < at + len(glob) for at, glob in globs.items())
        if kind == PATH and not is_in_a_glob:
            yield word, start


def _commands_in(text: str) -> Iterator[str]:
    for code in CODE.findall(text):
        program, *rest = code.split() or [""]
        if _PROGRAM.fullmatch(program):
            has_subcommand = rest and re.fullmatch(r"[a-z][\w:-]*", rest[0])
            name = program.rpartition("/")[2]
            yield f"{name} {rest[0]}" if has_subcommand else name
    prose = CODE.sub("X", text)
    yield from map(" ".join, COMMAND.findall(prose))
    yield from (word for word in _SURELY.findall(prose) if word not in _ARTICLES)
    yield from (word for word in _PERHAPS.findall(prose) if not is_common(word))
    yield from (word for word in map(str.lower, _WORD.findall(prose)) if _is_tool(word))


def _is_tool(word: str) -> bool:
    takes_subcommands = COMMAND.fullmatch(f"{word} run") and word not in _ALSO_ENGLISH
    return stem(word) in TOOLS or bool(takes_subcommands)


def _commands_of(pattern: str) -> Iterator[str]:
    for stage in stages_of(pattern):
        plain = [word for word in stage.words if not word[0].startswith("-")]
        subcommands = [each for each in plain[0] if "*" not in each] if plain else []
        for program in (each.rpartition("/")[2] for each in stage.programs if "*" not in each):
            yield from [f"{program} {each}" for each in subcommands] or [program]
