"""The command table, and the one place where failures become messages and exit codes."""

import os
import sqlite3
import sys
from errno import ENOSPC, EROFS
from importlib import import_module
from keyword import iskeyword
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from refl.cli.output import complain
from refl.errors import Failed, ReflError
from refl.hosts import registry
from refl.version import __version__

# module: (heading in --help, commands)
GROUPS = {
    "setup": ("Set up", ("init", "status", "config", "doctor")),
    "models": ("Set up", ("models",)),
    "hosts": ("Agents", ("connect", "import", "sync", "mcp")),
    "learn": ("Propose", ("learn", "sessions")),
    "propose": ("Propose", ("remember", "propose", "distill", "forget", "adopt")),
    "queue": (
        "Review",
        ("review", "pending", "diff", "approve", "reject", "edit", "refresh", "reopen"),
    ),
    "history": ("History", ("log", "show", "blame", "rollback", "verify")),
    "purge": ("History", ("purge",)),
    "prove": ("Prove", ("eval", "bisect", "solve")),
    "use": ("Use", ("recall", "context", "curate", "pin", "index")),
    "chat": ("Use", ("chat",)),
    "scan": ("Supply chain", ("scan",)),
    "packages": ("Supply chain", ("lock", "sbom")),
    "hook": ("Supply chain", ("hook",)),
}
_NEXT_STEPS = {
    ENOSPC: "Free some space, then try again. Nothing that refl had confirmed is lost.",
    EROFS: "Approve where the store is writable. To propose here, set REFL_STATE_DIR.",
}
_HOMES = {name: (module, title) for module, (title, names) in GROUPS.items() for name in names}


class _LazyCommands(TyperGroup):
    """Builds only the command that runs: typer takes milliseconds over every option."""

    def list_commands(self, ctx: Any) -> list[str]:
        return list(_HOMES)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in _HOMES:
            self.commands = dict.fromkeys(_HOMES, self)  # the names that a typo is compared with
            return None
        module, title = _HOMES[cmd_name]
        single = typer.Typer(add_completion=False, rich_markup_mode="markdown")
        function = getattr(
            import_module(f"refl.cli.{module}"), cmd_name + "_" * iskeyword(cmd_name)
        )
        if isinstance(function, typer.Typer):
            single.add_typer(function, name=cmd_name, rich_help_panel=title)
            return _tidied(typer.main.get_group(single).commands[cmd_name], ctx)
        help = function.__doc__.replace("{host}", registry.NAMES[0])
        single.command(cmd_name, help=help, rich_help_panel=title)(function)
        return _tidied(typer.main.get_command(single), ctx)

    def format_help(self, ctx: Any, formatter: Any) -> None:
        _tidied(self, ctx)
        super().format_help(ctx, formatter)


def _tidied(command: Any, ctx: Any) -> Any:
    """Typer's help would show a flag as if it took a `<bool>`."""
    for option in command.get_params(ctx) if ctx else ():
        if getattr(option, "is_flag", False):
            option.metavar = ""
    for each in () if isinstance(command, _LazyCommands) else getattr(command, "commands", ()):
        _tidied(command.commands[each], ctx)
    return command


app = typer.Typer(
    name="refl",
    cls=_LazyCommands,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"refl {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    store: Annotated[str | None, typer.Option(metavar="DIR", help="The store to use.")] = None,
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Review, trace and undo the memories and skills that AI agents write.

    Start with `refl init`, `refl connect HOST` or `refl learn TRANSCRIPT`, then `refl review`.
    """
    if store:
        os.environ["REFL_STORE"] = store


def run() -> None:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="refl")
    except ReflError as error:
        _fail(error)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        next_step = _NEXT_STEPS.get(error.errno or 0, "Put that right, then try again.")
        _fail(Failed(f"{place}{error.strerror or error}", next_step))
    except sqlite3.Error as error:
        is_full = getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_FULL
        next_step = "Delete ledger-* and index-* in .refl/local."
        _fail(Failed(f"A cache failed: {error}", _NEXT_STEPS[ENOSPC] if is_full else next_step))
    except MemoryError:
        _fail(Failed("refl ran out of memory", "Give it less at a time; see docs/limits.md."))


def _fail(error: ReflError) -> None:
    complain(error)
    sys.exit(error.exit_code)
