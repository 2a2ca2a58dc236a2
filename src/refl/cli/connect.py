from typing import Annotated

import typer

from refl.cli.printing.output import interactive, say
from refl.cli.printing.synced import finish_sync, print_plan, print_synced
from refl.cli.shared import options, stores
from refl.cli.shared.offer import offer_after_connecting
from refl.sync.connect import Connecting


def connect(
    host: options.HostName,
    project: Annotated[str | None, typer.Option(metavar="DIR", help="For this project.")] = None,
    everywhere: Annotated[bool, typer.Option("--global", help="For all your projects.")] = False,
    user: options.AgentUser = None,
    instructions: Annotated[
        str | None, typer.Option(metavar="FILE", help="Keep approved memory in a block here.")
    ] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Take the connection back.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show the changes.")] = False,
    yes: options.Yes = False,
    store: options.StoreDir = None,
    as_json: options.AsJson = False,
) -> None:
    """Set an agent up to use this store: hooks, the MCP server and exported files.

    A store inside a project connects a coding agent for that project alone.

    JSON: that of `sync`, and `edits: [{path, diff}]`, `exports`, `excludes`, `applied`.

    Example: `refl connect {host}`
    """

    def confirm(plan: Connecting) -> bool:
        if not as_json:
            print_plan(plan, undo)
        return not dry_run and options.agrees("Go ahead?", yes, as_json, default=True)

    opened = stores.for_writing(store)
    result = opened.connect(
        host,
        project=project,
        everywhere=everywhere,
        user=user,
        instructions=instructions,
        undo=undo,
        confirm=confirm,
    )
    if not as_json:
        print_synced(result)
        if not result.applied:
            say("Nothing was altered.")
        elif not result.failures:
            if interactive() and not (yes or undo):
                offer_after_connecting(opened, host)
            rest = f"Restart it. Next: refl learn --from {host}, refl import {host}, refl doctor"
            say(f"Disconnected {host}." if undo else f"Connected {result.hosts[0]}. {rest}")
    finish_sync(result, as_json)
