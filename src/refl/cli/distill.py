from typing import Annotated

import typer

from refl.cli.printing.output import print_staging
from refl.cli.shared import options, stores


def distill(
    ids: Annotated[list[str], typer.Argument(metavar="ID", help="Approved memories, in order.")],
    name: Annotated[str, typer.Option(metavar="SKILL", help="The new skill's name.")],
    when: Annotated[
        str | None, typer.Option(metavar="TEXT", help="When an agent should use it.")
    ] = None,
    author: options.Author = None,
    store: options.StoreDir = None,
    as_json: options.AsJson = False,
) -> None:
    """Stage a new skill made of chosen memories.

    Example: `refl distill 3fa9 77c1 --name release-api --when "Use when releasing the API."`
    """
    result = stores.for_writing(store).distill(*ids, name=name, when=when, author=author)
    print_staging(result, as_json)
