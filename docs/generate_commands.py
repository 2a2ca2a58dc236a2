"""Prints the command reference. `make docs` writes it to commands.md; a test checks for drift."""

import inspect

import typer

from refl.cli.app import GROUPS, app

HEAD = """\
# Commands

Generated from the code by `make docs`. Every command takes `--store DIR`, and every command that
reports takes `--json`. [The interface](interface.md) has the JSON fields and exit codes.
"""


def reference() -> str:
    root = typer.main.get_command(app)
    parts = [HEAD]
    for heading, names in GROUPS.values():
        parts.append(f"## {heading}\n")
        for name in names:
            command = root.get_command(None, name)
            arguments = [p for p in command.params if p.param_type_name == "argument"]
            usage = [p.metavar if p.required else f"[{p.metavar.strip('[]')}]" for p in arguments]
            parts.append(f"### `{' '.join(['refl', name, *usage])}`\n")
            parts.append(inspect.cleandoc(command.help) + "\n")
            options = [
                f"- `{', '.join(p.opts)}{f' {p.metavar}' if p.metavar else ''}`: {p.help}\n"
                for p in command.params
                if p not in arguments and p.opts[0] not in ("--store", "--json")
            ]
            parts += ["".join(options)] if options else []
    return "\n".join(parts)


if __name__ == "__main__":
    print(reference(), end="")
