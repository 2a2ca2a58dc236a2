from typing import Annotated

import typer

from refl.cli.printing.output import print_json, say
from refl.cli.shared import options, stores
from refl.cli.shared.queue import chosen_ids, mention_unreached
from refl.errors import BadInput
from refl.text import count


def reject(
    ids: options.ChangeIds = None,
    everything: options.AllPending = False,
    user: options.OfUser = None,
    kind: options.OfKind = None,
    session: options.OfSession = None,
    reason: Annotated[str | None, typer.Option(metavar="TEXT", help="Why.")] = None,
    store: options.StoreDir = None,
    as_json: options.AsJson = False,
) -> None:
    """Set changes aside. A rejected lesson is not proposed again.

    JSON: `{rejected: [id]}`.

    Example: `refl reject 3fa9 --reason "only for that one run"`
    """
    if everything == bool(ids):
        raise BadInput("Say what to reject", "Give either ids from `refl pending`, or --all.")
    opened = stores.opened(store)
    rejected = opened.reject(*chosen_ids(opened, ids, user, kind, session), reason=reason)
    if as_json:
        print_json({"rejected": rejected})
    else:
        what = rejected[0] if len(rejected) == 1 else count(len(rejected), "change")
        say(f"Rejected {what}. `refl reopen ID` takes that back.")
    if everything:
        mention_unreached(opened)
