"""Commands about the packages that skills use."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from refl.api import Store
from refl.cli.options import AsJson, Author, StoreDir, open_for_writing
from refl.cli.output import complain, interactive, print_staging
from refl.text import count, visible

if TYPE_CHECKING:
    from refl.scan.dependencies.model import Dependency

Advisories = Annotated[
    str | None, typer.Option(metavar="DIR", help="A folder or zip of OSV records.")
]
Online = Annotated[bool, typer.Option("--online", help="Ask the OSV API about the packages.")]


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
    advisories: Advisories = None,
    online: Online = False,
    author: Author = None,
    store: StoreDir = None,
    as_json: AsJson = False,
) -> None:
    """Stage a lock that pins a skill's Python dependencies by hash.

    It asks the index that pip is set up for, takes wheels only and runs none of the skill's code.

    Example: `refl lock make-charts --with pillow`
    """
    if interactive():
        complain(f"Locking {skill}. Resolving many packages can take minutes.")
    result = open_for_writing(store).lock(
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


def _ask(guess: "Dependency") -> bool:
    return typer.confirm(visible(f"{guess.place} seems to need the package {guess.name}. Pin it?"))


def sbom(
    output: Annotated[
        str | None, typer.Option("--output", "-o", metavar="FILE", help="By default, stdout.")
    ] = None,
    advisories: Advisories = None,
    online: Online = False,
    store: StoreDir = None,
    as_json: AsJson = False,
) -> None:
    """Write a CycloneDX bill of materials for the approved skills.

    Example: `refl sbom --advisories osv/ -o sbom.cdx.json`
    """
    document = Store.open(store).sbom(advisories=advisories, online=online)
    text = json.dumps(document, indent=2, sort_keys=True) + "\n"
    to_file = output not in (None, "-")
    if output and to_file:
        Path(output).parent.mkdir(parents=True, exist_ok=True)
        Path(output).write_bytes(text.encode())
        complain(f"Wrote {count(len(document.get('components', ())), 'skill')} to {output}.")
    if as_json or not to_file:
        sys.stdout.write(text)
