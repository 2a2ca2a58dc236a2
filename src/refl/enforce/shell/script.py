"""Every command that a command line runs, the wrapped and the nested ones too."""

import time
from functools import lru_cache
from typing import NamedTuple

from refl.enforce.shell.command import Command, family, program_name
from refl.enforce.shell.mending import TOO_LONG, sound_statements
from refl.enforce.shell.walking import Walk
from refl.enforce.shell.wrappers import script_run_by, wrapped_by

_SECONDS = 1.0  # of CPU time for one command line
_DEEPEST = 12  # wrappers and shells within each other
_MOST_COMMANDS = 5000


class Script(NamedTuple):
    commands: list[Command]
    unread: str | None  # why some of it could not be followed
    by_family: dict[str, list[Command]]

    def running(self, names: set[str]) -> list[Command]:
        """The commands that may be one of these programs."""
        found = [self.by_family.get(family(program_name(name)), []) for name in names]
        if any("*" in name for name in names) or sum(map(bool, found)) > 1:
            return self.commands
        return max(found, key=len)


@lru_cache(maxsize=256)
def script_of(line: str) -> Script:
    reader = _Reader()
    reader.read(line, "", None, 0)
    by_family: dict[str, list[Command]] = {}
    for command in reader.commands:
        by_family.setdefault(family(command.name), []).append(command)
    return Script(reader.commands, reader.unread, by_family)


class _Reader:
    def __init__(self) -> None:
        self.commands: list[Command] = []
        self.unread: str | None = None
        self.deadline = time.process_time() + _SECONDS

    def read(self, text: str, folder: str, shell: Command | None, depth: int) -> None:
        source, statements, unread = sound_statements(text.encode(errors="replace"), self.deadline)
        walk = Walk(source, folder)
        walk.through(statements, self.deadline + _SECONDS / 4)
        self.unread = self.unread or unread or (None if walk.is_whole else TOO_LONG)
        for command in walk.commands:
            command.wrapper = shell
            self._add(command, depth)

    def _add(self, command: Command, depth: int) -> None:
        if depth > _DEEPEST or len(self.commands) == _MOST_COMMANDS:
            self.unread = TOO_LONG
            return
        self.commands.append(command)
        command.wrapped = wrapped_by(command)
        for inner in command.wrapped:
            self._add(inner, depth + 1)
        if text := script_run_by(command):
            self.read(text, command.folder, command, depth + 1)
