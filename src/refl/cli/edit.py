from typing import Annotated

import typer

from refl.api import Store
from refl.cli.printing.output import print_staging
from refl.cli.shared import options
from refl.cli.shared.editor import edit_change


def edit(
    id: options.ChangeId,
    text: Annotated[
        str | None, typer.Option(metavar="WORDS", help="The new text, in place of an editor.")
    ] = None,
    file: Annotated[
        str | None, typer.Option(metavar="PATH", help="Which file; by default SKILL.md.")
    ] = None,
    store: options.StoreDir = None,
    as_json: options.AsJson = False,
) -> None:
    """Edit a pending change. The result is a new change to review.

    Example: `refl edit 3fa9 --text "Use pnpm, never npm."`
    """
    opened = Store.open(store)
    result = edit_change(opened, id, file) if text is None else opened.edit(id, text, file)
    print_staging(result, as_json)
