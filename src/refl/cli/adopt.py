from typing import Annotated

import typer

from refl.cli.shared import options, stores
from refl.cli.shared.rules import print_staging_with_rules


def adopt(
    path: Annotated[str | None, typer.Argument(metavar="PATH", help="By default, all.")] = None,
    author: options.Author = None,
    store: options.StoreDir = None,
    as_json: options.AsJson = False,
) -> None:
    """Stage hand edits in skills/ and memories/ for review.

    Example: `refl adopt skills/ship-docs`
    """
    result = stores.for_writing(store).adopt(path, author=author)
    print_staging_with_rules(result, as_json)
    if any(each.refused for each in result.skipped):
        raise typer.Exit(2)
