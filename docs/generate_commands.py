"""Prints the command reference. `make docs` writes it to commands.md; a test checks for drift."""

import inspect
from typing import Any

import typer

from refl.cli.app import COMMANDS, app

HEAD = """\
# Commands

Generated from the code by `make docs`. Every command takes `--store DIR`, and every command that
reports takes `--json`. [The interface](interface.md) has a change's fields and the exit codes.
"""


def section(path: str, command: Any) -> list[str]:
    if hasattr(command, "commands"):
        return [
            part
            for name, each in command.commands.items()
            for part in section(f"{path} {name}", each)
        ]
    arguments = [p for p in command.params if p.param_type_name == "argument"]
    names = {p: p.metavar if p.nargs == 1 else f"{p.metavar}..." for p in arguments}
    usage = [name if p.required else f"[{name}]" for p, name in names.items()]
    options = "".join(
        f"- `{', '.join(p.opts)}{f' {p.metavar}' if p.metavar else ''}`: {p.help}\n"
        for p in command.params
        if p not in arguments and not p.hidden and p.opts[0] not in ("--store", "--json")
    )
    parts = [f"### `{' '.join([path, *usage])}`\n", inspect.cleandoc(command.help) + "\n", options]
    return [part for part in parts if part]


def reference() -> str:
    root = typer.main.get_command(app)
    parts = [HEAD]
    for heading, names in COMMANDS.items():
        parts.append(f"## {heading}\n")
        for name in names:
            parts += section(f"refl {name}", root.get_command(None, name))
    return "\n".join(parts)


if __name__ == "__main__":
    print(reference(), end="")
