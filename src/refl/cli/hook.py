"""Commands that git and agents run, and the one that sets up git's."""

import typer

from refl.api import Store
from refl.cli.printing.output import complain, print_json, say
from refl.cli.shared import options
from refl.errors import BadInput
from refl.githook.commit import check_commit
from refl.githook.early import SKIP_RULES
from refl.hosts import registry
from refl.hosts.hooks import Dialect
from refl.hosts.interface import Host
from refl.store.layout import named_or_nearest_store
from refl.text import count

_MOST_NOTES = 20

hook = typer.Typer(help="Hooks for git and for agents.", no_args_is_help=True)


@hook.command()
def install(store: options.StoreDir = None, as_json: options.AsJson = False) -> None:
    """Install git's pre-commit hook. One that is there keeps running."""
    if not store and not named_or_nearest_store():
        raise BadInput("No store is here", "Run `refl init`, or name one with --store.")
    result = Store.open(store).install_hook()
    if as_json:
        print_json(result)
        return
    say(f"{'Installed' if result.changed else 'Already installed'} in {result.path}.")
    if result.kept:
        where = "" if result.kept == result.path else f", as {result.kept.name}"
        say(f"The hook that was there still runs{where}.")
    if result.shared and result.changed:
        say("It names no path of this machine. Commit it, and the team's commits are checked too.")


@hook.command("pre-commit")
def pre_commit(store: options.StoreDir = None, as_json: options.AsJson = False) -> None:
    """Check what is staged, against every store and its rules. Exits 1 to stop the commit."""
    result = check_commit(store)
    if as_json:
        print_json(result)
    else:
        for each in result.notes[:_MOST_NOTES]:
            complain(f"note: {each.message}")
        if hidden := result.notes[_MOST_NOTES:]:
            complain(f"note: {len(hidden)} more; `refl hook pre-commit --json` lists them.")
        for each in result.problems:
            complain(each.message)
        if result.problems:
            complain(f"The commit is stopped: {count(len(result.problems), 'problem')}.")
        if any(each.kind == "broken-rule" for each in result.problems):
            complain(f"A person who means to break a rule can commit with {SKIP_RULES}=1.")
    if not result.ok:
        raise typer.Exit(1)


def _add_hook_of(host: Host, dialect: Dialect) -> None:
    about = (
        f"Answer one of {host.title}'s hook events, which arrives on stdin. Always exits 0.\n\n"
        f"`refl connect {host.name}` sets this up."
    )

    @hook.command(host.name, help=about)
    def answer(user: options.AgentUser = None, store: options.StoreDir = None) -> None:
        from refl.adapters.hook.dispatch import run

        run(host, dialect, store, user)


for _host in registry.every():
    if _dialect := _host.hook():
        _add_hook_of(_host, _dialect)
