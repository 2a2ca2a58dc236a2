"""Every command that a command line runs, the wrapped and the nested ones too."""

import time
from functools import lru_cache
from typing import NamedTuple

from refl.enforce.shell.command import Command
from refl.enforce.shell.tree import OutOfTime, parse
from refl.enforce.shell.walking import Walk
from refl.enforce.shell.wrappers import script_run_by, wrapped_by

SECONDS = 1.0  # of CPU time for one command line
DEEPEST = 12  # wrappers and shells within each other


class Script(NamedTuple):
    commands: list[Command]
    unread: str | None  # why some of it could not be followed


@lru_cache(maxsize=256)
def script_of(line: str) -> Script:
    reader = _Reader()
    try:
        reader.read(line, "", None, 0)
    except OutOfTime:
        reader.unread = "it is too long or too tangled"
    return Script(reader.commands, reader.unread)


class _Reader:
    def __init__(self) -> None:
        self.commands: list[Command] = []
        self.unread: str | None = None
        self.deadline = time.process_time() + SECONDS

    def read(self, text: str, folder: str, shell: Command | None, depth: int) -> None:
        source = text.encode(errors="replace")
        root = parse(source, self.deadline)
        statements = [] if root.is_error else root.children
        if root.has_error:
            # After an error there is no telling code from quoted text.
            self.unread = "it is not valid shell"
            sound = next((i for i, node in enumerate(statements) if node.has_error), 0)
            statements = statements[:sound]
        walk = Walk(source, folder)
        walk.through(statements, self.deadline)
        for command in walk.commands:
            command.wrapper = shell
            self._add(command, depth)

    def _add(self, command: Command, depth: int) -> None:
        if depth > DEEPEST:
            self.unread = "it is nested too deeply"
            return
        self.commands.append(command)
        command.wrapped = wrapped_by(command)
        for inner in command.wrapped:
            self._add(inner, depth + 1)
        if text := script_run_by(command):
            self.read(text, command.folder, command, depth + 1)
