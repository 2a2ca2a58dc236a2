from typing import Annotated

import typer

from refl.cli.printing.output import say
from refl.cli.printing.synced import finish_sync, print_synced
from refl.cli.shared import options, stores


def sync(
    host: Annotated[
        str | None, typer.Argument(metavar="HOST", help="By default, all that are connected.")
    ] = None,
    store: options.StoreDir = None,
    as_json: options.AsJson = False,
) -> None:
    """Export approved content to agents, and stage what they wrote by themselves.

    It also runs after each approval, rejection and rollback. Run it after `git pull`.

    JSON: `{staged, skipped, hosts, written, removed, failures, notes, left_out: [{id, summary,
    path, reason}]}`.

    Example: `refl sync {host}`
    """
    result = stores.opened(store).sync(host)
    if not as_json:
        print_synced(result)
        if result.hosts and not result.failures:
            say(f"Synced {', '.join(result.hosts)}.")
    finish_sync(result, as_json)
