"""Whether a command matches a pattern."""

import posixpath
from functools import lru_cache
from typing import NamedTuple

from refl.enforce.patterns import Stage, Word, stages_of
from refl.enforce.shell import programs
from refl.enforce.shell.arguments import (
    Arguments,
    arguments_of,
    is_option,
    needs_no_run,
    only_informs,
    options_in,
    options_of,
    subcommand,
)
from refl.enforce.shell.command import Command, family, program_name
from refl.enforce.wildcards import fits


class _Need(NamedTuple):
    """One word of a pattern, as a certain program reads it."""

    plain: Word
    options: tuple[tuple[tuple[str, str | None], ...], ...]  # `-rf` is one choice of two options
    values: Word = ()  # for the option, which is known to take one
    after: Word = ()  # the options before it, of which it may be the value


def matches(pattern: str, command: Command) -> bool:
    *sources, last = stages_of(pattern)
    if not _is(last, command):
        return False
    for stage in reversed(sources):
        source = _source(stage, command)
        if source is None:
            return False
        command = source
    return True


def does(pattern: str, command: Command) -> bool:
    """It matches, and is more than a call for help or a dry run."""
    if not matches(pattern, command):
        return False
    if command.words == ["cat"] and command.input is not None and not command.outputs:
        return False  # `"$(cat <<EOF ...)"` is only a way to quote
    words = stages_of(pattern)[-1].words
    if only_informs(command):
        return any(one in command.words for word in words for one in word if _informs(one))
    is_dry = arguments_of(command).options.get("--dry-run") in ([], ["client"], ["server"])
    return not (is_dry and words) or "--dry-run" in pattern


def _informs(word: str) -> bool:
    return word.lstrip("-").lower() in ("help", "version", "h", "v")


def _source(stage: Stage, command: Command) -> Command | None:
    """The nearest earlier command in the pipe that matches: `curl | sh` is in `curl | tee | sh`."""
    source = command.piped_from
    for _ in range(16):
        if source is None or any(_is(stage, one) for one in source.with_wrapped()):
            return source
        source = source.piped_from
    return None


def _is(stage: Stage, command: Command) -> bool:
    if not command.words or not any(_is_named(name, command) for name in stage.programs):
        return False
    if not all(any(fits(need, has) for has in command.settings) for need in stage.settings):
        return False
    if not stage.words:
        return True
    if stage.programs == ("*",) and command.name in programs.ONLY_TEXT:
        return False
    program, arguments = family(command.name), arguments_of(command)
    has_subcommand = program not in programs.NO_SUBCOMMAND
    rest = arguments.positional
    needs = _needs(stage.words, program, "".join(rest[:1])[:40])
    if needs[0].plain == ("run",) and command.words[1:2] == ["run"] and rest[:1] != ["run"]:
        rest = ["run", *rest]  # it was left out as optional, but the pattern is about it
    for need in needs:
        if _has_option(need, arguments):
            continue
        if has_subcommand and not need.options:
            if not rest or not _among(need.plain, rest[:1]):
                return False
            has_subcommand, rest = rest[0] in programs.GROUPS.get(program, ()), rest[1:]
        elif not _among(need.plain, rest):
            return False
    return True


def _is_named(name: str, command: Command) -> bool:
    if "/" in name.removeprefix("./"):
        path = posixpath.normpath(command.words[0])
        return fits(name.removeprefix("./"), path) or fits(f"*/{name.removeprefix('./')}", path)
    name, called = program_name(name), command.name
    if fits(name, called):
        return True
    # `python3` covers `python3.11`, but not `python`.
    is_longer = called.startswith(name) and family(called) == family(name)
    return is_longer and (name == family(name) or called[len(name)] == ".")


def _among(alternatives: Word, words: list[str]) -> bool:
    return any(
        fits(one, word) or ("/" in one + word and fits(_as_path(one), _as_path(word)))
        for one in alternatives
        for word in words
    )


def _as_path(word: str) -> str:
    word = posixpath.expanduser(word) if word[:2] in ("~", "~/") else word
    return word.removeprefix("./").rstrip("/") or word[:1]


def _has_option(need: _Need, arguments: Arguments) -> bool:
    given = arguments.options
    for name in need.after:
        follower = [arguments.followers[name]] if name in arguments.followers else []
        if _among(need.plain, given.get(name, []) + follower):
            return True
    return any(
        all(
            _is_given(name, (value,) if value else need.values, arguments) for name, value in choice
        )
        for choice in need.options
    )


def _is_given(name: str, values: Word, arguments: Arguments) -> bool:
    given, followers = arguments.options, arguments.followers
    names = [one for one in given if fits(name, one)] if "*" in name else [name]
    return any(
        not values or _among(values, given[one] + ([followers[one]] if one in followers else []))
        for one in names
        if one in given
    )


@lru_cache(maxsize=4096)
def _needs(words: tuple[Word, ...], program: str, called: str) -> list[_Need]:
    known = options_of(program) | options_of(program, called)
    needs: list[_Need] = []
    wants_value = are_plain = False
    for word in words:
        if wants_value and not any(map(is_option, word)):
            needs[-1], wants_value = needs[-1]._replace(values=word), False
            continue
        plain = tuple(one for one in word if are_plain or not is_option(one))
        found = [options_in(one, program, known) for one in word if one not in plain]
        choices = tuple(tuple((option.name, value) for option, value in one) for one in found)
        before = [choice[-1][0] for need in needs[-1:] for choice in need.options]
        unsure = tuple(name for name in before if name not in known)
        if not any(need.plain for need in needs):
            plain = tuple(subcommand(program, one) for one in plain)
        needs.append(_Need(plain, choices, after=unsure))
        wants_value = any(one[-1][0].takes_value and one[-1][1] is None for one in found)
        are_plain = are_plain or word == ("--",)
    scripts = needs[1].plain if needs[1:] and needs[0].plain == ("run",) else ()
    if scripts and "*" not in scripts and all(needs_no_run(program, one) for one in scripts):
        del needs[0]
    return needs
