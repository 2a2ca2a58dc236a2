from typing import Annotated

import typer

from refl.cli.printing.output import complain, interactive, print_json, say
from refl.cli.shared import options
from refl.errors import BadInput
from refl.hosts import registry


def setup(
    hosts: Annotated[
        list[str] | None, typer.Argument(metavar="HOST", help="By default, all that are found.")
    ] = None,
    everywhere: Annotated[bool, typer.Option("--global", help="For all your projects.")] = False,
    since: Annotated[
        str | None,
        typer.Option(metavar="WHEN", help="Only sessions active since 2026-12-01, or 7d."),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show the changes.")] = False,
    yes: options.Yes = False,
    store: options.StoreDir = None,
    as_json: options.AsJson = False,
) -> None:
    """Find your agents, connect them, learn from their past sessions, and open the review.

    It asks before each step, and is safe to repeat. `--yes` connects and learns, but lets no new
    model read your sessions, and approves nothing.

    JSON: `{agents: [{host, home, store, sessions, connected, connect, learn, error}]}`.

    Example: `refl setup --since 30d`
    """
    from refl.cli.starting.steps import SetUp  # loads all of learning

    steps = SetUp(store, everywhere, since, asks=not yes, quiet=as_json)
    agents = steps.survey([registry.get(each) for each in hosts or ()])
    can_go_on = yes or (interactive() and not as_json)
    if agents and can_go_on and not dry_run:
        steps.connect(agents)
        steps.learn(agents)
    elif agents and not as_json:
        steps.show(agents)
    if as_json:
        print_json({"agents": agents})
    for agent in agents:
        if agent.error:
            complain(f"{agent.host.title}: {agent.error}")
    if dry_run and agents and not as_json:
        say("A dry run: nothing was altered.")
    elif agents and not dry_run:
        if not can_go_on:
            raise BadInput("Nothing was altered, since nobody can be asked here", "Add --yes.")
        steps.finish(agents)
    if code := max((agent.exit_code for agent in agents), default=0):
        raise typer.Exit(code)
