from typing import Annotated

import typer

from refl.cli.shared import options, stores
from refl.cli.shared.rules import print_staging_with_rules


def reopen(
    id: Annotated[str, typer.Argument(metavar="ID", help="A change's id, or its start.")],
    store: options.StoreDir = None,
    as_json: options.AsJson = False,
) -> None:
    """Make a rejected or rolled-back change pending again.

    Example: `refl reopen 3fa9`
    """
    print_staging_with_rules(stores.opened(store).reopen(id), as_json)
