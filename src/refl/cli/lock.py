from typing import Annotated

import typer

from refl.cli.printing.output import complain, interactive, print_staging
from refl.cli.shared import options, stores
from refl.scan.dependencies.model import Dependency
from refl.text import visible


def lock(
    skill: Annotated[str, typer.Argument(metavar="SKILL", help="An approved skill.")],
    upgrade: Annotated[
        bool,
        typer.Option("--upgrade", help="Take the newest versions, and move vulnerable pins."),
    ] = False,
    confirm: Annotated[
        list[str] | None,
        typer.Option("--with", metavar="NAME", help="Pin this package too, as for an import."),
    ] = None,
    without: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Leave this package out.")
    ] = None,
    advisories: options.Advisories = None,
    online: options.Online = False,
    author: options.Author = None,
    store: options.StoreDir = None,
    as_json: options.AsJson = False,
) -> None:
    """Stage a lock that pins a skill's Python dependencies by hash.

    It asks the index that pip is set up for, takes wheels only and runs none of the skill's code.

    pip-compile resolves the approved skill's packages into `requirements.lock`, for `pip install
    --require-hashes`. Pins that are vulnerable or unchecked get a warning.

    - Existing pins stay where they still fit. `--upgrade` also rewrites a specifier that rules out
      a known fix, to the newest version from that fix on.
    - In a terminal, it asks about each inferred package. The lock's header remembers `--with` and
      `--without`, and names the Python and platform that it is for: those that run refl.
    - pip-compile gets only parsed requirements, never the skill's files or index options. The lock
      names no index.
    - A URL in a manifest or a wheel's requirements stops the lock, since resolving it could run
      code. One in an install command is left out with a warning.
    - npm and `tool` packages are not locked. For npm, commit the package manager's own lock.

    Example: `refl lock make-charts --with pillow`
    """
    if interactive():
        complain(f"Locking {skill}. Resolving many packages can take minutes.")
    result = stores.for_writing(store).lock(
        skill,
        upgrade=upgrade,
        confirm=confirm or (),
        without=without or (),
        ask=_ask if interactive() and not as_json else None,
        advisories=advisories,
        online=online,
        author=author,
    )
    print_staging(result, as_json)


def _ask(guess: Dependency) -> bool:
    return typer.confirm(visible(f"{guess.place} seems to need the package {guess.name}. Pin it?"))
