from typing import Annotated

import typer

from refl.cli.printing.output import print_json
from refl.cli.shared import options, stores


def report(
    since: Annotated[
        str | None, typer.Option(metavar="WHEN", help="From a day, or a span back such as 30d.")
    ] = None,
    until: Annotated[
        str | None, typer.Option(metavar="WHEN", help="To the end of a day, or a span back.")
    ] = None,
    user: options.OfUser = None,
    store: options.StoreDir = None,
    as_json: options.AsJson = False,
) -> None:
    """Show whether the lessons help: what was served, stopped, and had to be said again.

    Example: `refl report --since 30d`
    """
    from refl.cli.printing.report import print_report

    counted = stores.opened(store).report(since, until, user)
    if as_json:
        print_json(counted)
    else:
        print_report(counted, store)
