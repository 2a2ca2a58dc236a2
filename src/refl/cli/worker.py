from typing import Annotated

import typer

from refl.api.proposer import Proposer
from refl.cli.shared import options
from refl.serve import require_extra
from refl.store import postgres
from refl.text import visible


def worker(
    database: Annotated[
        str | None, typer.Option(metavar="URL", help="PostgreSQL, in place of embedded state.")
    ] = None,
    until_idle: Annotated[
        bool, typer.Option("--until-idle", help="Stop when no job is due or running.")
    ] = False,
    log_text: Annotated[
        bool, typer.Option("--log-text", help="Log errors' words, which may quote users.")
    ] = False,
    supervised: Annotated[bool, typer.Option("--supervised", hidden=True)] = False,
    store: options.StoreDir = None,
) -> None:
    """Learn from the sessions that were published to `refl serve`, which runs one worker itself.

    With a database, any number of workers share the work. A signal stops one: it finishes its
    job, or hands it back after 5 seconds.

    Example: `refl worker --database postgresql://refl@localhost/refl`
    """
    require_extra()
    from refl.moving import warn_of_unmoved
    from refl.serve import log
    from refl.serve.jobs.process import work

    layout = Proposer.open(store, database=database)._layout
    if not supervised:
        queue = postgres.shown(layout.database) if layout.database else "its embedded queue"
        print(visible(f"Learning for {layout.root} from {queue}"), flush=True)
        warn_of_unmoved(layout)
    log.set_up(log_text)
    work(layout, until_idle=until_idle, supervised=supervised)
