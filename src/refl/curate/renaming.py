"""Putting new names for old ones in an entry's text and in its rules."""

import re
from collections.abc import Iterable
from functools import partial

from refl.enforce.rule import Example, Rule
from refl.recall.anchors.findings import Finding
from refl.recall.anchors.names import NPM_SHORTHANDS, PATH, RUNNERS, Name, mentions

# A path's start, with what may stand before it, and its end.
_PATH = r"(?:(?<![\w./-])|(?<=\*/)|(?<=^/)|(?<=(?<![\w./-])\./))(?:{})(?![\w-]|\.\w)"


def in_text(text: str, renamed: Iterable[Finding]) -> str:
    new, result, done = {each.name: each.new_word for each in renamed}, "", 0
    for each in mentions(text):
        if each.name in new and each.start >= done:
            result += text[done : each.start]
            result += (
                _callable(new[each.name], result) if each.name.kind != PATH else new[each.name]
            )
            done = each.end
    return result + text[done:]


def names_in_commands(commands: Iterable[str]) -> list[Name]:
    return [each.name for command in commands for each in mentions(f"`{command}`")]


def names_in_rule(rule: Rule) -> list[Name]:
    """Not those of its examples, which are made up."""
    globs = [glob.removeprefix("**/").lstrip("/") for glob in _globs(rule)]
    as_paths = (glob if "*" in glob else f"{glob.rstrip('/')}/" for glob in globs)
    commands = rule.commands + rule.first + (rule.unless if rule.commands else ())
    in_advice = [each.name for each in mentions(rule.instead)]
    return names_in_commands((*as_paths, *commands)) + in_advice


def in_rule(rule: Rule, renamed: list[Finding]) -> Rule:
    glob, command = partial(_in_glob, renamed), partial(_in_command, renamed)

    def example(old: Example | None) -> Example | None:
        return old and old._replace(
            command=old.command and command(old.command),
            ran=tuple(map(command, old.ran)),
            file=old.file and glob(old.file),
        )

    return rule._replace(
        commands=tuple(map(command, rule.commands)),
        first=tuple(map(command, rule.first)),
        files=tuple(map(glob, rule.files)),
        unless=tuple(map(command if rule.commands else glob, rule.unless)),
        instead=_in_advice(renamed, rule.instead),
        stops=example(rule.stops),
        allows=example(rule.allows),
    )


def _globs(rule: Rule) -> tuple[str, ...]:
    return rule.files + (() if rule.commands else rule.unless)


def _in_glob(renamed: list[Finding], text: str, *, in_command: bool = False) -> str:
    new: dict[str, str] = {}
    for each in renamed:
        if each.name.kind == PATH and each.was and each.now:
            new |= {each.name.word: each.new_word, each.was.place: each.now.place}
    # In `make docs`, a folder of that name is not meant.
    forms = (
        re.escape(old) + ("(?=/)" if in_command and not re.search("[./]", old) else "")
        for old in sorted(new, key=len, reverse=True)
    )
    return re.sub(_PATH.format("|".join(forms)), lambda m: new[m[0]], text) if new else text


def _in_command(renamed: list[Finding], text: str) -> str:
    """Word by word, since a pattern has alternatives, as in `npm|pnpm run lint|test`."""
    new = {each.name: each.new_word for each in renamed}
    result, kind = "", ""
    for part in re.split(r"(\s+\|\s+|&&|;|[\s|`'\"])", _in_glob(renamed, text, in_command=True)):
        if Name(kind, part) in new:
            part = _callable(new[Name(kind, part)], result)
        elif part in RUNNERS:
            kind = RUNNERS[part][0]
        elif part in ("&&", ";") or part.strip() == "|" != part:
            kind = ""
        result += part
    return result


def _in_advice(renamed: list[Finding], text: str) -> str:
    """`instead` is a command or a sentence."""
    is_command = text.partition(" ")[0] in RUNNERS
    return _in_command(renamed, text) if is_command else in_text(text, renamed)


def _callable(script: str, before: str) -> str:
    """npm runs `test` by that word alone, but not the script's new name."""
    needs_run = re.search(r"\bnpm +\Z", before[-40:]) and script not in NPM_SHORTHANDS
    return f"run {script}" if needs_run else script
