from typing import Annotated

import typer

from refl.cli.printing.output import complain, fitted, print_json, say
from refl.cli.shared import options, stores
from refl.cli.shared.queue import chosen_ids, mention_unreached
from refl.cli.shared.rules import print_rules_of
from refl.errors import BadInput


def approve(
    ids: options.ChangeIds = None,
    everything: options.AllPending = False,
    user: options.OfUser = None,
    kind: options.OfKind = None,
    session: options.OfSession = None,
    reviewer: options.Reviewer = None,
    reason: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Why; it goes into the receipt.")
    ] = None,
    store: options.StoreDir = None,
    as_json: options.AsJson = False,
) -> None:
    """Commit changes exactly as their diffs show them, each with a receipt.

    A change with a blocking finding is refused, with exit 1, unless `--reason` is given.

    JSON: `{approved: [change], failed: [{id, reason}]}`.

    Example: `refl approve 3fa9 77c1`
    """
    if everything == bool(ids):
        raise BadInput("Say what to approve", "Give either ids from `refl pending`, or --all.")
    opened = stores.opened(store)
    is_narrowed = ids or (user, kind, session) != (None, None, None)
    chosen = chosen_ids(opened, ids, user, kind, session) if is_narrowed else None
    result = opened.approve_each(
        chosen, reviewer=reviewer, reason=reason, via="approve --all" if everything else "approve"
    )
    if as_json:
        print_json(result)
    else:
        for change in result.approved:
            say(f"Approved {change.id}  {fitted(change.summary, 23)}")
            print_rules_of(change, details=False)
        if not result.approved and not result.failed:
            say("Nothing pending.")
    if everything:
        mention_unreached(opened)
    for error in result.failed.values():
        complain(error)
    if result.failed:
        raise typer.Exit(max(error.exit_code for error in result.failed.values()))
