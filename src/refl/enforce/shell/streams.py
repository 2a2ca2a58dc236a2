"""The text that a command reads or prints, where the command line itself holds it."""

import re

from refl.enforce.shell.command import Command
from refl.enforce.shell.words import unescaped


def input_of(command: Command) -> str | None:
    for _ in range(8):  # through a few of `| cat |` or `| tee FILE |`
        source = command.piped_from
        if command.input is not None or source is None:
            return command.input
        if not _passes_on(source):
            return _printed(source)
        command = source
    return None


def output_of(command: Command) -> str | None:
    return input_of(command) if _passes_on(command) else _printed(command)


def _passes_on(command: Command) -> bool:
    return command.name == "tee" or (command.name == "cat" and command.words[1:] in ([], ["-"]))


def _printed(command: Command) -> str | None:
    words = command.words[1:]
    if command.name == "echo":
        flags = words.pop(0) if words and words[0] in ("-n", "-e", "-ne", "-en", "-E") else ""
        text = " ".join(words) + "\n"
        return unescaped(text) if "e" in flags else text
    if command.name == "printf" and words:
        form, *values = words[1:] if words[0] == "--" and words[1:] else words
        rest = iter(values)
        text = re.sub("%[sbd]", lambda _: next(rest, ""), unescaped(form))
        return text + "".join(f"{value}\n" for value in rest)
    return None
