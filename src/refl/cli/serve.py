from typing import Annotated

import typer

from refl.api import Store
from refl.cli.shared import options
from refl.serve import require_extra


def serve(
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="Where to listen.")] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="0 takes a free one.")
    ] = 8765,
    database: Annotated[
        str | None, typer.Option(metavar="URL", help="PostgreSQL, in place of embedded state.")
    ] = None,
    workers: Annotated[
        int, typer.Option(metavar="N", min=0, max=64, help="How many learn in this process.")
    ] = 1,
    store: options.StoreDir = None,
) -> None:
    """Serve the HTTP API and the review page, and learn from the sessions that are published.

    Example: `refl serve --port 8765`
    """
    require_extra()
    from refl.serve import running
    from refl.serve.app import create_app

    opened = Store.open(store, database=database) if database else Store.open(store)
    listener = running.listening(host, port)
    running.run(
        create_app(opened, workers=workers),
        listener,
        lambda: print(f"Serving {opened.root} at {running.address_of(listener)}", flush=True),
    )
