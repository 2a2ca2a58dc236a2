from typing import Annotated

import typer

from refl.cli.printing.output import print_staging
from refl.cli.shared import options, stores


def propose(
    folder: Annotated[str, typer.Argument(metavar="DIR", help="A folder with a SKILL.md.")],
    summary: Annotated[
        str | None, typer.Option("--summary", "-m", metavar="TEXT", help="What changed and why.")
    ] = None,
    name: Annotated[
        str | None, typer.Option(metavar="NAME", help="Its folder in skills/; by default its name.")
    ] = None,
    tested: Annotated[
        str | None, typer.Option(metavar="TEXT", help="How you tested it. Shown as your claim.")
    ] = None,
    author: options.Author = None,
    session: options.Session = None,
    quote: options.Quote = None,
    derived_from: options.DerivedFrom = None,
    store: options.StoreDir = None,
    as_json: options.AsJson = False,
) -> None:
    """Stage a folder as a new skill, or as the next version of one.

    The folder is the whole skill: an approved file that it lacks is removed.

    Example: `refl propose drafts/ship-docs -m "Warn about stale caches"`
    """
    result = stores.for_writing(store).propose(
        folder,
        name=name,
        summary=summary,
        tested=tested,
        author=author,
        session=session,
        quote=quote,
        derived_from=derived_from or (),
    )
    print_staging(result, as_json)
