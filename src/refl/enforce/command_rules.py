"""Rules about what is run, and in what order."""

from collections.abc import Iterator

from refl.enforce.calls import Breach, ToolCall
from refl.enforce.commands import does, matches
from refl.enforce.patterns import pattern_clues, stages_of
from refl.enforce.rule import Rule
from refl.enforce.shell.command import Command, family
from refl.enforce.shell.script import script_of
from refl.enforce.shell.signs import unquoted


def command_breaches(rule: Rule, call: ToolCall) -> Iterator[Breach]:
    commands = script_of(call.command or "").commands
    for at, command in enumerate(commands):
        if not _is_forbidden(rule, command):
            continue
        if rule.kind == "command" or _has_not_run(rule, call.ran or (), commands[:at]):
            yield Breach(command.text)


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
    advice = f" {' '.join(word.strip('`,;()').rstrip('.') for word in rule.instead.split())} "
    runners = [one.runner for one in (command, *command.wrappers()) if one.runner]
    if any(f" {runner} ".replace("3", "") in advice.replace("3", "") for runner in runners):
        return True
    if called not in stage.programs and f" {called.removeprefix('./')} " in advice:
        return True  # `python3` for `python`, or `.venv/bin/pip` for `pip`
    is_bare_python = family(command.name) == "python" and not stage.words
    return is_bare_python and (bool(runners) or "venv/" in called) and "/" not in pattern


def _has_not_run(rule: Rule, ran: tuple[str, ...], earlier: list[Command]) -> bool:
    from refl.enforce.shell.writing import is_edit

    edited = next((at for at in reversed(range(len(earlier))) if is_edit(earlier[at])), None)
    if edited is not None:
        ran, earlier = (), earlier[edited:]
    return not all(
        any(does(pattern, command) for command in earlier)
        or any(_ran(pattern, line) for line in reversed(ran))
        for pattern in rule.first
    )


def _ran(pattern: str, line: str) -> bool:
    if not any(clue in unquoted(line) for clue in pattern_clues(pattern)):
        return False
    script = script_of(line)
    # What cannot be followed may have run it, and in doubt nothing is stopped.
    return bool(script.unread) or any(does(pattern, command) for command in script.commands)
