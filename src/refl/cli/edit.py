from typing import Annotated

import typer

from refl.cli.shared import options, stores
from refl.cli.shared.editor import edit_change
from refl.cli.shared.rules import print_staging_with_rules
from refl.errors import BadInput


def edit(
    id: options.ChangeId,
    text: Annotated[
        str | None, typer.Option(metavar="WORDS", help="The new text, in place of an editor.")
    ] = None,
    file: Annotated[
        str | None, typer.Option(metavar="PATH", help="Which file; by default SKILL.md.")
    ] = None,
    audience: Annotated[
        str | None, typer.Option(metavar="WHO", help="Move it: private or shared.")
    ] = None,
    store: options.StoreDir = None,
    as_json: options.AsJson = False,
) -> None:
    """Edit a pending change. The result is a new change to review.

    Example: `refl edit 3fa9 --text "Use pnpm, never npm."`
    """
    opened = stores.opened(store)
    if audience is None:
        result = edit_change(opened, id, file) if text is None else opened.edit(id, text, file)
    elif audience not in ("private", "shared") or text is not None or file is not None:
        raise BadInput("--audience takes private or shared, and no edit with it", "Give it alone.")
    elif (change := opened.show(id)).audience == audience:
        raise BadInput(f"{change.id} is already {audience}", "There is nothing to do.")
    else:
        result = stores.required_pair(opened, "--audience").switch_audience(id)
    print_staging_with_rules(result, as_json)
