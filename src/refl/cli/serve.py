from typing import Annotated, Any

import typer

from refl.api import Store
from refl.cli.printing.output import complain
from refl.cli.shared import options
from refl.errors import BadInput
from refl.serve import require_extra
from refl.serve.keys import Keys
from refl.serve.limits import Limits
from refl.store.git import Git
from refl.text import visible

_DEFAULT = Limits()


def _limit(help: str, least: int = 0) -> Any:
    return typer.Option(metavar="N", min=least, help=help, rich_help_panel="Limits")


def serve(
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="Where to listen.")] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="0 takes a free one.")
    ] = 8765,
    database: Annotated[
        str | None, typer.Option(metavar="URL", help="PostgreSQL; by default $REFL_DATABASE.")
    ] = None,
    workers: Annotated[
        int, typer.Option(metavar="N", min=0, max=64, help="How many learn in this process.")
    ] = 1,
    tls_cert: Annotated[str | None, typer.Option(metavar="FILE", help="Serve HTTPS.")] = None,
    tls_key: Annotated[str | None, typer.Option(metavar="FILE", help="Its private key.")] = None,
    log_text: Annotated[
        bool, typer.Option("--log-text", help="Log errors' words, which may quote users.")
    ] = False,
    max_body: Annotated[int, _limit("Bytes in a body.", 1)] = _DEFAULT.body_bytes,
    max_batch: Annotated[int, _limit("Decisions in a batch.", 1)] = _DEFAULT.batch,
    rate: Annotated[int, _limit("Requests a minute for a key; 0 for any.")] = _DEFAULT.rate,
    user_rate: Annotated[int, _limit("The same for a key with a user.")] = _DEFAULT.user_rate,
    failed_rate: Annotated[
        int, _limit("The same for an address that has no valid key.")
    ] = _DEFAULT.failed_rate,
    store: options.StoreDir = None,
) -> None:
    """Serve the HTTP API and the review page, and learn from the sessions that are published.

    It prints its address, logs to stderr, and on SIGTERM or Ctrl-C finishes what is in progress.
    `/openapi.json` describes the routes, and `refl keys add` makes a key for them.

    Example: `refl serve --port 8765`
    """
    require_extra()
    from refl.serve import log, running
    from refl.serve.app import create_app
    from refl.serve.readiness import require_ready

    if tls_key and not tls_cert:
        raise BadInput("--tls-key has no certificate", "Add --tls-cert.")
    tls = running.tls_context(tls_cert, tls_key) if tls_cert else None
    opened = Store.open(store, database=database)
    require_ready(opened._layout)
    with running.listening(host, port) as listener:
        _warn(opened, is_exposed=not tls and not running.is_local(listener))
        address = running.address_of(listener, "https" if tls else "http")
        limits = Limits(max_body, max_batch, rate, user_rate, failed_rate)
        app = create_app(opened, limits=limits, workers=workers)
        log.set_up(log_text)
        line = visible(f"Serving {opened.root} at {address}")
        running.run(app, listener, lambda: print(line, flush=True), tls)


def _warn(store: Store, is_exposed: bool) -> None:
    from refl.moving import warn_of_unmoved

    warn_of_unmoved(store._layout)
    if not Keys(store.root).all():
        complain("There are no keys yet. Make one: `refl keys add NAME --role agent`, or reviewer.")
    if is_exposed:
        complain(
            "Other machines can reach this, and keys and users' text travel in the clear. "
            "Give --tls-cert and --tls-key, or put a proxy with TLS in front."
        )
    try:
        Git(store.root).require_identity()
    except BadInput as error:
        complain(error)
