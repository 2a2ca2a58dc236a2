from typing import Annotated

import typer

from refl.cli.printing.output import print_json
from refl.cli.shared import options, stores


def context(
    query: options.Query = None,
    user: options.AsUser = None,
    project: options.InProject = None,
    budget: Annotated[int, typer.Option(metavar="N", min=1, help="Most tokens, estimated.")] = 2000,
    skill: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Include this skill's instructions.")
    ] = None,
    store: options.StoreDir = None,
    as_json: options.AsJson = False,
) -> None:
    """Print an agent's prompt block: rules, profile, what is relevant, known errors and skills.

    Example: `refl context deploy the API --budget 500`
    """
    words, opened = " ".join(query or []), stores.opened(store)
    block = opened.context_block(words, user, budget, project=project, skills=skill or ())
    if as_json:
        print_json(block)
    elif block.text:
        print(block.text)  # its control characters are already spelled out
