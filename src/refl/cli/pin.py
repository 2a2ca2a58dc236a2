from typing import Annotated

import typer

from refl.cli.printing.output import print_staging
from refl.cli.shared import options, stores


def pin(
    target: Annotated[str, typer.Argument(metavar="ID|SKILL", help="A memory or a skill.")],
    remove: Annotated[bool, typer.Option("--remove", help="Unpin it.")] = False,
    author: options.Author = None,
    store: options.StoreDir = None,
    as_json: options.AsJson = False,
) -> None:
    """Propose a pin. What is pinned is never archived, and a pinned memory is in every prompt.

    Example: `refl pin 3fa9`
    """
    print_staging(stores.opened(store).pin(target, not remove, author=author), as_json)
