"""Rules about what is run, and in what order."""

import re
from collections.abc import Iterator

from refl.enforce.branches import is_elsewhere, on_branches
from refl.enforce.calls import Breach, ToolCall
from refl.enforce.commands import does, matches
from refl.enforce.patterns import choices_in, may_match, stages_of
from refl.enforce.rule import Rule
from refl.enforce.shell.command import Command, family
from refl.enforce.shell.programs import RUN_IS_OPTIONAL, TASK_RUNNERS
from refl.enforce.shell.script import script_of
from refl.enforce.shell.signs import may_write, unquoted

_ELSEWHERE = ("docker", "docker-compose", "podman", "kubectl", "ssh", "nix", "devcontainer")


def command_breaches(rule: Rule, call: ToolCall) -> Iterator[Breach]:
    script = script_of(call.command or "")
    names = {name for pattern in rule.commands for name in stages_of(pattern)[-1].programs}
    forbidden: Iterator[Command] = (
        command for command in script.running(names) if _is_forbidden(rule, command)
    )
    if rule.branches:
        there = set(on_branches(rule.branches, script.commands, call))
        forbidden = (one for one in forbidden if one in there)
    if rule.kind == "order":
        guarded = {one for one in forbidden if _needs_checks(rule, one, call)}
        forbidden = _too_early(rule, call, guarded)
    shows_pipe = any(" | " in pattern for pattern in rule.commands)
    return (Breach(one.with_pipe() if shows_pipe else one.text) for one in forbidden)


def _is_forbidden(rule: Rule, command: Command) -> bool:
    if not any(does(one, command) and not _is_the_way(rule, one, command) for one in rule.commands):
        return False
    related = [*command.wrappers(), *command.with_wrapped()]
    return not any(matches(pattern, one) for pattern in rule.unless for one in related)


def _is_the_way(rule: Rule, pattern: str, command: Command) -> bool:
    """A rule against a program is not against the way of calling it that the rule recommends."""
    stage, called = stages_of(pattern)[-1], command.words[0]
    if rule.kind == "order":
        return False
    advice = f" {' '.join(word.lstrip('`(').rstrip('`,;).') for word in rule.instead.split())} "
    runners = [one.runner for one in (command, *command.wrappers()) if one.runner]
    if any(f" {runner} ".replace("3", "") in advice.replace("3", "") for runner in runners):
        return True
    if called not in stage.programs and f" {called.removeprefix('./')} " in advice:
        return True  # `python3` for `python`, or `.venv/bin/pip` for `pip`
    is_bare_python = family(command.name) == "python" and not stage.words
    return is_bare_python and (bool(runners) or "venv/" in called) and "/" not in pattern


def _needs_checks(rule: Rule, command: Command, call: ToolCall) -> bool:
    """The project's checks say nothing of another repository, or of a branch that is deleted."""
    if matches("git push --delete", command):
        return any({"--delete", "-d"} & set(re.split("[ |]", each)) for each in rule.commands)
    return not is_elsewhere(command, call)


def _too_early(rule: Rule, call: ToolCall, guarded: set[Command]) -> Iterator[Command]:
    if not guarded:
        return
    line = call.command or ""
    done = {pattern for pattern in rule.first if _ran(pattern, call)}
    for command in script_of(line).commands:
        if command in guarded and (earlier := _earlier_tasks(rule, command)):
            done.update(pattern for pattern in rule.first if _runs(pattern, earlier))
        if command in guarded and not done.issuperset(rule.first):
            yield command
        if _is_edit(command, line, call.top):
            done = set()
        done.update(pattern for pattern in rule.first if _runs(pattern, command))


def _earlier_tasks(rule: Rule, command: Command) -> Command | None:
    """`make generate build` has run `make generate` by the time that it builds."""
    ends = range(min(len(command.words), 30), 1, -1) if command.name in TASK_RUNNERS else ()
    starts = (Command(command.words[:end], command.text, "") for end in ends)
    return next((one for one in starts if not _is_forbidden(rule, one)), None)


def _ran(pattern: str, call: ToolCall) -> bool:
    for line in reversed(call.ran or ()):
        if not any(may_match(one, unquoted(line)) for one in choices_in(pattern)):
            continue
        script = script_of(line)
        if script.unread:
            return True  # it may have, and in doubt nothing is stopped
        for command in reversed(script.commands):
            if _runs(pattern, command):
                return True
            if _is_edit(command, line, call.top):
                return False
    return False


def _runs(pattern: str, command: Command) -> bool:
    """Here or in a container: `docker compose exec web pytest` has run the tests."""
    words = command.words[:30] if command.name in _ELSEWHERE else []
    inner = [Command(command.words[at:], command.text, "") for at in range(2, len(words))]
    if command.name in RUN_IS_OPTIONAL and command.words[1:2] == ["run"]:
        # Whoever wants `bun test` first is content with the script of that name.
        inner.append(Command([command.name, *command.words[2:]], command.text, ""))
    return any(does(choice, one) for choice in choices_in(pattern) for one in (command, *inner))


def _is_edit(command: Command, line: str, top: str | None) -> bool:
    if not may_write(line):
        return False
    from refl.enforce.shell.writing import is_edit

    return is_edit(command, top)
