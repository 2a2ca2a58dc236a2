from typing import Annotated

import typer

from refl.cli.printing.output import print_staging
from refl.cli.shared import options, stores


def reopen(
    id: Annotated[str, typer.Argument(metavar="ID", help="A change's id, or its start.")],
    store: options.StoreDir = None,
    as_json: options.AsJson = False,
) -> None:
    """Make a rejected or rolled-back change pending again.

    Example: `refl reopen 3fa9`
    """
    print_staging(stores.opened(store).reopen(id), as_json)
