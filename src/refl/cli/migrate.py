from typing import Annotated

import typer

from refl.api import Store
from refl.cli.printing.output import print_json, say
from refl.cli.shared import options
from refl.store import postgres
from refl.text import count


def migrate(
    database: Annotated[
        str | None, typer.Option(metavar="URL", help="PostgreSQL; by default $REFL_DATABASE.")
    ] = None,
    store: options.StoreDir = None,
    as_json: options.AsJson = False,
) -> None:
    """Move pending changes, episodes and all other local state into a database.

    Stop `refl serve` first. The local files are deleted once the database has them, and it is safe
    to interrupt and to repeat. Approved entries stay in git.

    JSON: `{database, moved: {KIND: NUMBER}}`.

    Example: `refl migrate --database postgresql://refl@db.example.com/refl`
    """
    from refl import moving

    opened = Store.open(store, database=database)
    moved, layout = opened.migrate(), opened._layout
    name = postgres.shown(layout.database or "")
    if as_json:
        print_json({"database": name, "moved": {k.replace(" ", "_"): n for k, n in moved.items()}})
    elif any(moved.values()):
        say(f"Moved into {name}:")
        for kind, number in moved.items():
            if number:
                say(f"  {count(number, kind.removesuffix('s'))}")
    else:
        say(f"{name} is ready, and there was nothing to move.")
    if error := moving.unmoved(layout):
        error.next_step = "Mend or delete the files named above, and run this again."
        raise error
    if not as_json:
        say("From now on, set REFL_DATABASE to its URL for every command on this store.")
        if moved["turns"]:
            say("If you use an embedder, `refl index` makes the turns' vectors again.")
