import os
from pathlib import Path
from typing import Annotated

import typer

from refl.api import Store
from refl.cli.printing.output import print_json, print_staging, say
from refl.cli.shared import options
from refl.store.layout import Layout


def init(
    folder: Annotated[str | None, typer.Argument(metavar="DIR", help="By default, here.")] = None,
    store: options.StoreDir = None,
    as_json: options.AsJson = False,
) -> None:
    """Make a folder a store, and stage the skills that it already has.

    Inside a git repository the store joins it; elsewhere it gets its own.

    Example: `refl init ~/team-memory`
    """
    opened = Store(Layout.at(Path(folder or store or os.environ.get("REFL_STORE") or ".")))
    offered = opened.set_up()
    if as_json:
        print_json({"store": str(opened.root)} | offered.to_json())
        return
    say(f"Store ready at {opened.root}")
    if offered.staged or offered.skipped:
        print_staging(offered, as_json)
    else:
        say('Next: refl learn TRANSCRIPT, or refl remember "TEXT"')
