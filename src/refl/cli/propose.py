import os
from typing import Annotated, Any

import typer

from refl.cli.printing.output import print_staging
from refl.cli.printing.progress import progress_bars
from refl.cli.shared import options, stores
from refl.errors import BadInput


def propose(
    folder: Annotated[
        str,
        typer.Argument(metavar="DIR|URL", help="A folder with a SKILL.md, or a git repository."),
    ],
    summary: Annotated[
        str | None, typer.Option("--summary", "-m", metavar="TEXT", help="What changed and why.")
    ] = None,
    name: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="Which skill of a repository; else its folder in skills/."
        ),
    ] = None,
    ref: Annotated[
        str | None,
        typer.Option("--ref", metavar="REF", help="A repository's branch, tag or commit."),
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
    """Stage a skill, or the next version of one, from a folder or a git repository.

    The folder is the whole skill: an approved file that it lacks is removed. A skill from a
    repository is pinned to its commit, and `refl update` follows it.

    A skill is its whole folder, with executable bits but without git's files, `__pycache__`,
    `.DS_Store` and `Thumbs.db`. Its name is `--name`, else the folder's if an approved skill has
    that, else the `name` in SKILL.md.

    refl refuses a SKILL.md that no agent could load, links, and names that differ only by case or
    accent encoding. It warns of breaches of the agentskills.io specification, a newly executable
    file, invisible characters, conflict markers, a possible secret, and the removal of 40% of a
    file.

    Example: `refl propose drafts/ship-docs -m "Warn about stale caches"`
    """
    from refl.propose.upstream.address import is_address

    stated: dict[str, Any] = {
        "name": name,
        "summary": summary,
        "tested": tested,
        "author": author,
        "session": session,
        "quote": quote,
        "derived_from": derived_from or (),
    }
    if is_address(folder) and not os.path.exists(folder):
        with progress_bars(in_bytes=True) as on_progress:
            found = stores.for_writing(store)
            result = found.propose_url(folder, ref=ref, on_progress=on_progress, **stated)
    elif ref is not None:
        raise BadInput("--ref is for a repository's address", "For one here, write file:///FOLDER.")
    else:
        result = stores.for_writing(store).propose(folder, **stated)
    print_staging(result, as_json)
