from typing import Annotated

import typer

from refl.cli.shared import options, stores
from refl.cli.shared.rules import print_staging_with_rules


def forget(
    target: Annotated[
        str, typer.Argument(metavar="ID|SKILL", help="A memory's id or a skill's name.")
    ],
    author: options.Author = None,
    session: options.Session = None,
    store: options.StoreDir = None,
    as_json: options.AsJson = False,
) -> None:
    """Stage the removal of a memory or a skill.

    Example: `refl forget ship-docs`
    """
    result = stores.for_writing(store).forget(target, author=author, session=session)
    print_staging_with_rules(result, as_json)
