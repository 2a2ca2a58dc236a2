from typing import Annotated

import typer

from refl.cli.printing.output import complain, print_json
from refl.cli.shared import options, stores


def export(
    user: Annotated[str, typer.Option(metavar="NAME", help="Whose things to export.")],
    store: options.StoreDir = None,
    as_json: Annotated[bool, typer.Option("--json", help="The output is always JSON.")] = False,
) -> None:
    """Print all that is kept of one user, as JSON, with nothing of anyone else's.

    It has their entries in force, every change to them, their words that shared changes quote,
    their recorded sessions, and those that wait to be learned. `refl purge --user` erases the same.

    JSON: `{user, entries, approved, pending, rejected, replaced, suggestions, quoted, sessions,
    histories, evaluations, jobs, counts}`.

    Example: `refl export --user alice > alice.json`
    """
    exported = stores.opened(store).export_user(user)
    print_json(exported)
    if not any(found for kind, found in exported.items() if kind != "user"):
        complain(f"Nothing is kept of the user {exported['user']!r}. Names are case-sensitive.")
