"""scan, and its table."""

import json
import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from refl.cli.options import AsJson, StoreDir
from refl.cli.output import complain
from refl.cli.scan_table import print_table
from refl.errors import BadInput
from refl.version import __version__

if TYPE_CHECKING:
    pass


def scan(
    path: Annotated[
        str | None,
        typer.Argument(metavar="PATH", help="A store, a skill or a folder of skills."),
    ] = None,
    advisories: Annotated[
        str | None, typer.Option(metavar="DIR", help="A folder or zip of OSV records.")
    ] = None,
    online: Annotated[
        bool, typer.Option("--online", help="Send the packages' names to OSV's API.")
    ] = False,
    update: Annotated[
        bool, typer.Option("--update-advisories", help="First download OSV's records.")
    ] = False,
    content_only: Annotated[
        bool, typer.Option("--content-only", help="Leave dependencies out.")
    ] = False,
    fail_on: Annotated[
        str | None,
        typer.Option(metavar="LEVEL", help="info, low, medium, high (default), critical or none."),
    ] = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="Fail on any breach of the skill specification.")
    ] = False,
    no_policy: Annotated[
        bool, typer.Option("--no-policy", help="Trust no refl.yaml, as for someone else's store.")
    ] = False,
    everything: Annotated[
        bool, typer.Option("--all", help="List every finding and dependency.")
    ] = False,
    form: Annotated[
        str | None, typer.Option("--format", metavar="NAME", help="table, json or sarif.")
    ] = None,
    sarif: Annotated[
        str | None, typer.Option(metavar="FILE", help="Also write SARIF to this file.")
    ] = None,
    store: StoreDir = None,
    as_json: AsJson = False,
) -> None:
    """Check skills and memories for harmful content and vulnerable dependencies.

    Runs none of their code. Exits 1 if a finding blocks, else 4 if something was not checked.
    """
    from refl.scan import run
    from refl.scan.sarif import to_sarif

    if sarif == "-":
        form, sarif = form or "sarif", None
    form = (form or ("json" if as_json else "table")).lower()
    if form not in ("table", "json", "sarif") or (as_json and form != "json"):
        raise BadInput(f"Cannot print `{form}` here", "Give one of table, json and sarif.")
    if update and (advisories or online or content_only):
        raise BadInput("These options would not use the download", "Leave out one of them.")
    if update:
        from refl.scan.advisories import download

        complain("Downloading advisories.")
        complain(f"Advisories: {download()}.")
    try:
        target, home = run.locate(_given(path), store)
    except BadInput:
        if update and path is None and store is None:
            return  # the download was all that there was to do
        raise
    report = run.scan(
        target,
        None if no_policy else home,
        advisories=_given(advisories),
        online=online,
        content_only=content_only,
        fail_on=fail_on,
        strict=strict,
    )
    if form == "table":
        print_table(report, everything)
    else:
        print(
            json.dumps(
                report.to_json() if form == "json" else to_sarif(report, __version__), indent=2
            )
        )
        for note in [*report.warnings, *(f"Not checked: {each}" for each in report.not_checked)]:
            complain(note)
    if file := _given(sarif):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(to_sarif(report, __version__), indent=2) + "\n")
    raise typer.Exit(report.exit_code)


def _given(path: str | None) -> Path | None:
    """Options are typed as text, since typer loads pydantic for a `Path`."""
    if path == "":  # an unset variable, which must not come to mean this folder
        raise BadInput("A path is empty", "Give the path, or leave the argument out.")
    return None if path is None else Path(os.path.expanduser(path))
