from typing import TYPE_CHECKING, Annotated

import typer

from refl.cli.printing.output import fitted, interactive, print_how_many_more, print_json, say
from refl.cli.shared import options, stores
from refl.errors import BadInput
from refl.text import count

if TYPE_CHECKING:  # it loads all of learning, which --help should not wait for
    from refl.erase.purge import Purge

_MOST_LISTED = 30


def purge(
    target: Annotated[
        str | None, typer.Argument(metavar="ID|SKILL", help="A memory, a skill or a change.")
    ] = None,
    id: Annotated[str | None, typer.Option("--id", metavar="ID", help="The same.")] = None,
    session: Annotated[str | None, typer.Option(metavar="ID", help="All of a session.")] = None,
    user: Annotated[str | None, typer.Option(metavar="NAME", help="All of a user's.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what would go.")] = False,
    yes: options.Yes = False,
    reviewer: options.Reviewer = None,
    store: options.StoreDir = None,
    as_json: options.AsJson = False,
) -> None:
    """Erase an entry, a session or a user for good. Unlike `forget`, this cannot be undone.

    JSON: `{applied, files, entries, changes, receipts, quoting, suggestions, turns, counts,
    jobs, remains, commands}`.

    Example: `refl purge --user alice --dry-run`
    """
    if target and id:
        raise BadInput("Two entries are named", "Purge one at a time.")

    def confirm(plan: "Purge") -> bool:
        if not as_json:
            _print_plan(plan)
        return not dry_run and options.agrees("Erase this for good?", yes, as_json)

    result = stores.opened(store).purge(
        target or id, session=session, user=user, reviewer=reviewer, confirm=confirm
    )
    if as_json:
        print_json(result)
    if not result.applied and not dry_run and (as_json or not interactive()):
        raise BadInput("Nothing was erased", "If that is what should go, add --yes.")
    if not as_json:
        _print_outcome(result)


def _print_plan(plan: "Purge") -> None:
    say("To be erased, here and in connected agents' exports:", bold=True)
    for line in plan.entries[:_MOST_LISTED]:
        say(f"  {fitted(line, 2)}")
    print_how_many_more(len(plan.entries), _MOST_LISTED)
    say(f"  {count(len(plan.files), 'file')}, {count(len(plan.changes), 'unapproved change')}")
    say(f"  {count(plan.turns, 'recorded turn')}, also from the archive and the indexes")
    if plan.counts:
        say(f"  {count(plan.counts, 'count')} of `refl report`")
    if plan.jobs:
        say(f"  {count(plan.jobs, 'published session')}")
    quoting = f" and {count(len(plan.quoting), 'unapproved change')}" if plan.quoting else ""
    say(f"  its words in {count(len(plan.receipts), 'receipt')}{quoting}")
    if len(plan.users) > 1:
        names = ", ".join(plan.users)
        say(
            f"Several users have this session: {names}. Add --user to erase only one's part.",
            fg="yellow",
        )
    for line in plan.remains:
        say(f"Stays: {line}.", fg="yellow")


def _print_outcome(result: "Purge") -> None:
    if not result.applied:
        say("Nothing was erased.")
        return
    say("Erased. refl does not touch agents' own transcripts, or backups.")
    if result.commands:
        say(
            "It is still in git history, and in every clone. To rewrite the history, commit your "
            "work (this resets the work tree), install git-filter-repo and run:"
        )
        for command in result.commands:
            print(f"\n  {command}\n")
        say("Then add your remote again, force-push, and have everyone clone afresh.")
