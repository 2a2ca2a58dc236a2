import sys
from typing import Annotated

import typer

from refl.cli.printing.output import print_staging
from refl.cli.shared import options
from refl.errors import BadInput
from refl.store import limits
from refl.text import decode


def remember(
    text: Annotated[
        str, typer.Argument(metavar="TEXT", help="The memory; - reads standard input.")
    ],
    user: options.ForUser = None,
    type: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="note, learning, error, feature-request, profile, fact, playbook, focus, "
            "persona or goal.",
        ),
    ] = "note",
    fix: Annotated[str | None, typer.Option(metavar="WORDS", help="What cures the error.")] = None,
    expires: Annotated[
        str | None, typer.Option(metavar="WHEN", help="Its last day: 2027-03-01, or 30d.")
    ] = None,
    importance: Annotated[int, typer.Option(metavar="N", help="From 1 to 5.")] = 3,
    project: Annotated[
        str | None, typer.Option(metavar="DIR", help="Keep it to this folder's repository.")
    ] = None,
    supersedes: Annotated[
        str | None, typer.Option(metavar="ID", help="The approved memory that it replaces.")
    ] = None,
    author: options.Author = None,
    session: options.Session = None,
    quote: options.Quote = None,
    derived_from: options.DerivedFrom = None,
    store: options.StoreDir = None,
    as_json: options.AsJson = False,
) -> None:
    """Stage a memory, or log a learning, an error or a feature request.

    Example: `refl remember "Deploy production to us-west-2."`

    Example: `refl remember "dot: command not found" --type error --fix "Install Graphviz."`
    """
    result = options.open_for_writing(store).remember(
        _piped() if text == "-" else text,
        user,
        type=type,
        fix=fix,
        expires=expires,
        importance=importance,
        project=project,
        supersedes=supersedes,
        author=author,
        session=session,
        quote=quote,
        derived_from=derived_from or (),
    )
    print_staging(result, as_json)


def _piped() -> str:
    """PowerShell pipes UTF-16."""
    data = sys.stdin.buffer.read(limits.MEMORY_BYTES + 1)
    limits.require_memory_size(len(data))
    try:
        return decode(data).replace("\r\n", "\n")
    except UnicodeDecodeError:
        raise BadInput("The input is not UTF-8 text", "Save it as UTF-8.") from None
