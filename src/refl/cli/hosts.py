"""Commands that connect other agents."""

from typing import TYPE_CHECKING, Annotated

import typer

from refl.api import Store
from refl.api.proposer import Proposer
from refl.cli.offer import offer_after_connecting
from refl.cli.options import AgentUser, AsJson, Author, StoreDir, open_for_writing
from refl.cli.output import (
    complain,
    fitted,
    interactive,
    print_changes,
    print_json,
    print_skipped,
    print_staging,
    say,
)
from refl.hosts import registry
from refl.text import count

if TYPE_CHECKING:
    from refl.sync.connect import Connecting
    from refl.sync.report import Synced

_MOST_LEFT_OUT = 50
Host = Annotated[str, typer.Argument(metavar="HOST", help=f"{registry.listed()}.")]


def connect(
    host: Host,
    project: Annotated[str | None, typer.Option(metavar="DIR", help="For this project.")] = None,
    everywhere: Annotated[bool, typer.Option("--global", help="For all your projects.")] = False,
    user: AgentUser = None,
    instructions: Annotated[
        str | None, typer.Option(metavar="FILE", help="Keep approved memory in a block here.")
    ] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Take the connection back.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show the changes.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
    store: StoreDir = None,
    as_json: AsJson = False,
) -> None:
    """Set an agent up to use this store: hooks, the MCP server and exported files.

    A store inside a project connects a coding agent for that project alone.

    Example: `refl connect {host}`
    """

    def confirm(plan: "Connecting") -> bool:
        if not as_json:
            _print_plan(plan, undo)
        must_ask = interactive() and not yes and not as_json
        return not dry_run and (not must_ask or typer.confirm("Go ahead?", default=True))

    opened = open_for_writing(store)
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
        _print_synced(result)
        if not result.applied:
            say("Nothing was altered.")
        elif not result.failures:
            if interactive() and not (yes or undo):
                offer_after_connecting(opened, host)
            rest = f"Restart it. Next: refl learn --from {host}, refl import {host}, refl doctor"
            say(f"Disconnected {host}." if undo else f"Connected {result.hosts[0]}. {rest}")
    _finish(result, as_json)


def import_(
    host: Host,
    project: Annotated[
        str | None, typer.Option(metavar="DIR", help="The project or workspace; by default, here.")
    ] = None,
    all_projects: Annotated[
        bool, typer.Option("--all-projects", help="In a project's store, read other projects' too.")
    ] = False,
    user: AgentUser = None,
    store: StoreDir = None,
    as_json: AsJson = False,
) -> None:
    """Stage the skills and memories that an agent already has. Its files are only read.

    Example: `refl import {host}`
    """
    opened = open_for_writing(store)
    result = opened.import_host(host, project=project, user=user, all_projects=all_projects)
    print_staging(result, as_json)
    for each in result.skipped if as_json else ():
        if each.refused:
            complain(each.reason)


def sync(
    host: Annotated[
        str | None, typer.Argument(metavar="HOST", help="By default, all that are connected.")
    ] = None,
    store: StoreDir = None,
    as_json: AsJson = False,
) -> None:
    """Export approved content to agents, and stage what they wrote by themselves.

    It also runs after each approval, rejection and rollback. Run it after `git pull`.

    Example: `refl sync {host}`
    """
    result = Store.open(store).sync(host)
    if not as_json:
        _print_synced(result)
        if result.hosts and not result.failures:
            say(f"Synced {', '.join(result.hosts)}.")
    _finish(result, as_json)


def mcp(user: AgentUser = None, author: Author = None, store: StoreDir = None) -> None:
    """Serve recall and proposing over MCP, on stdio. No tool can approve, reject or roll back.

    Example: `refl mcp --user alice --author my-agent`
    """
    from refl.adapters.mcp import build

    build(Proposer.open(Store.open(store).root), user, author).run()


def _print_plan(plan: "Connecting", undo: bool) -> None:
    for edit in plan.edits:
        verb = "Delete" if not edit.text else "Edit" if edit.file.exists else "Create"
        say(f"{verb} {edit.file.path}", bold=True)
        for line in edit.diff.splitlines():
            say(line.expandtabs(2), fg="green" if line.startswith("+") else "red")
    if plan.exports:
        say("Take what refl exported out of" if undo else "Export approved content to", bold=True)
    for place in plan.exports:
        say(f"  {place}")


def _print_synced(result: "Synced") -> None:
    for verb, paths in (("Wrote", result.written), ("Removed", result.removed)):
        for path in paths:
            say(f"{verb} {path}")
    for omission in result.omissions:
        say(f"! {omission}.", fg="yellow")
        for entry in omission.entries[:_MOST_LEFT_OUT]:
            say(f"  left out {entry.id}  {fitted(entry.summary, 25)}")
        if rest := omission.entries[_MOST_LEFT_OUT:]:
            say(f"  and {len(rest)} more, which --json lists")
    print_changes(result.staged)
    print_skipped(result.skipped)
    if result.staged:
        say(f"Staged {count(len(result.staged), 'change')} of the agent's own. Next: refl review")


def _finish(result: "Synced", as_json: bool) -> None:
    if as_json:
        print_json(result)
        for omission in result.omissions:
            complain(f"{omission}; see left_out.")
    for failure in result.failures:
        complain(failure)
    if result.failures:
        raise typer.Exit(4)
