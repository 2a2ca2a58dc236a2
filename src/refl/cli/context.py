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

    Its sections, each with its first share of the budget:

    - skills in full, those named with `--skill`: first claim;
    - `persona` and `goal` entries: 40%;
    - rules, which are pinned memories and shared and project playbooks: 30%;
    - profiles, and the user's own playbooks: 15%;
    - other memories that fit the query, or with no query the most important and newest: 25%;
    - focus notes: 10%;
    - `error` entries, and those with a `signature`: 10%;
    - skills' names and descriptions: 10%.

    JSON: `{context, tokens, included, left_out}`.

    Example: `refl context deploy the API --budget 500`
    """
    words, opened = " ".join(query or []), stores.opened(store)
    block = opened.context_block(words, user, budget, project=project, skills=skill or ())
    if as_json:
        print_json(block)
    elif block.text:
        print(block.text)  # its control characters are already spelled out
