"""Which repository and which branch a command works on, as far as its line shows."""

import posixpath
from collections.abc import Iterable, Iterator

from refl.enforce.calls import ToolCall
from refl.enforce.shell.arguments import arguments_of
from refl.enforce.shell.command import UNKNOWN, Command, joined
from refl.enforce.wildcards import fits

_CREATING = {"checkout": ("-b", "-B", "--orphan"), "switch": ("--create", "-C", "--orphan")}


def on_branches(
    names: tuple[str, ...], commands: Iterable[Command], call: ToolCall
) -> Iterator[Command]:
    """Those of a line's commands that are known to run on such a branch, or to push to one."""
    current = call.branch
    for command in commands:
        is_here = _folder(command, call) in (_top(call), joined(_top(call), call.folder))
        touched = _touched(command, current if is_here else None)
        if any(fits(name, branch) for name in names for branch in touched if branch):
            yield command
        # A folder below the top may be this repository or another, so a move there leaves a doubt.
        after = _after(command, current, names)
        current = after if is_here or after == current else None


def is_elsewhere(command: Command, call: ToolCall) -> bool:
    """It is known to run outside the project."""
    folder = _folder(command, call)
    is_known = bool(call.top) and UNKNOWN not in folder
    return is_known and not f"{folder}/".startswith(f"{_top(call).rstrip('/')}/")


def _top(call: ToolCall) -> str:
    return posixpath.normpath((call.top or "/project").replace("\\", "/"))


def _folder(command: Command, call: ToolCall) -> str:
    options = arguments_of(command).options if command.name == "git" else {}
    if "--git-dir" in options:
        return UNKNOWN
    folder = joined(joined(_top(call), call.folder), command.folder)
    # After the subcommand, `-C` means something else.
    return joined(folder, options["-C"][0]) if options and command.words[1] == "-C" else folder


def _touched(command: Command, current: str | None) -> list[str | None]:
    if command.name != "git":
        return [current]
    positional, options, _ = arguments_of(command)
    if positional[:1] != ["push"]:
        return [current]
    named = positional[2:] or ([] if "--tags" in options else ["HEAD"])
    return [current if each == "HEAD" else each for each in named]


def _after(command: Command, current: str | None, names: tuple[str, ...]) -> str | None:
    if command.name not in ("git", "gh"):
        return current
    positional, options, _ = arguments_of(command)
    subcommand, targets = "".join(positional[:1]), positional[1:]
    if positional[:2] == ["pr", "checkout"] or (subcommand == "branch" and "--move" in options):
        return None
    if subcommand not in _CREATING or "--" in options or targets == ["."]:
        return current
    if created := [name for each in _CREATING[subcommand] for name in options.get(each, ())]:
        return created[0]
    # Any other word may be a file, a tag or a commit.
    return targets[0] if len(targets) == 1 and targets[0] in names and not options else None
