"""The command table, and the one place where failures become messages and exit codes."""

import sqlite3
import sys
from errno import ENOSPC, EROFS
from importlib import import_module
from keyword import iskeyword
from typing import Annotated, Any, cast

import typer
from typer.core import TyperGroup

from refl.cli.printing.output import complain
from refl.errors import Failed, ReflError
from refl.hosts import registry
from refl.version import __version__

# By their headings in --help. Each is the function, or the group, in the module of its name.
# --help and shell completion load them all, so a slow library is imported where it is used.
COMMANDS = {
    "Set up": ("setup", "init", "status", "config", "capture", "doctor", "models"),
    "Agents": ("connect", "import", "sync", "mcp"),
    "Propose": ("learn", "sessions", "remember", "propose", "update", "distill", "forget", "adopt"),
    "Review": (
        "review",
        "pending",
        "diff",
        "approve",
        "reject",
        "edit",
        "refresh",
        "reopen",
        "share",
    ),
    "History": ("log", "show", "blame", "rollback", "verify", "export", "purge"),
    "Enforce": ("enforce", "check", "report"),
    "Prove": ("eval", "bisect", "solve"),
    "Use": ("recall", "context", "curate", "pin", "index", "chat"),
    "Serve": ("serve", "keys", "worker", "jobs", "migrate"),
    "Supply chain": ("scan", "lock", "sbom", "hook"),
}
_NEXT_STEPS = {
    ENOSPC: "Free some space, then try again. Nothing that refl had confirmed is lost.",
    EROFS: "Approve where the store is writable. To propose here, set REFL_STATE_DIR.",
}
_HEADINGS = {name: heading for heading, names in COMMANDS.items() for name in names}


class _LazyCommands(TyperGroup):
    """Builds only the command that runs: typer takes milliseconds over every option."""

    def list_commands(self, ctx: Any) -> list[str]:
        return list(_HEADINGS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in _HEADINGS:
            self.commands = dict.fromkeys(_HEADINGS, self)  # the names that a typo is compared with
            return None
        name = f"{cmd_name}_" if iskeyword(cmd_name) else cmd_name
        command = getattr(import_module(f"refl.cli.{name}"), name)
        holder = typer.Typer(rich_markup_mode="markdown")
        if isinstance(command, typer.Typer):
            holder.add_typer(command, name=cmd_name, rich_help_panel=_HEADINGS[cmd_name])
        else:
            help = command.__doc__.replace("{host}", registry.NAMES[0])  # in an example
            holder.command(cmd_name, help=help, rich_help_panel=_HEADINGS[cmd_name])(command)
        built = typer.main.get_group(holder).commands[cmd_name]
        for each in (built, *getattr(built, "commands", {}).values()):
            _tidy_flags(each, ctx)
        return built

    def format_help(self, ctx: Any, formatter: Any) -> None:
        _tidy_flags(self, ctx)
        super().format_help(ctx, formatter)


def _tidy_flags(command: Any, ctx: Any) -> None:
    """Typer's help would show a flag as if it took a `<bool>`."""
    for option in command.get_params(ctx) if ctx else ():
        if getattr(option, "is_flag", False):
            option.metavar = ""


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
    ctx: typer.Context,
    store: Annotated[str | None, typer.Option(metavar="DIR", help="The store to use.")] = None,
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Review, trace and undo the memories and skills that AI agents write.

    Start with `refl setup`, which finds your agents and learns from their sessions.
    """
    if store:
        name = ctx.invoked_subcommand or ""
        inner = getattr(cast(TyperGroup, ctx.command).get_command(ctx, name), "commands", {})
        default = {"store": store}  # for the command's own --store, or that of one in its group
        ctx.default_map = {name: default | dict.fromkeys(inner, default)}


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
        _fail(Failed("refl ran out of memory", "Give it less at a time; see docs/store-format.md."))


def _fail(error: ReflError) -> None:
    complain(error)
    sys.exit(error.exit_code)
