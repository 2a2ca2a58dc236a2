from typing import Annotated

import typer

from refl.cli.printing.hits import print_hits, print_turns
from refl.cli.printing.output import print_json, say
from refl.cli.shared import options, stores
from refl.errors import BadInput


def recall(
    query: options.Query = None,
    user: options.AsUser = None,
    project: options.InProject = None,
    k: Annotated[int, typer.Option("-k", metavar="N", min=1, help="How many results.")] = 10,
    episodes: Annotated[
        bool, typer.Option("--episodes", help="Also search unreviewed conversation turns.")
    ] = False,
    around: Annotated[
        str | None, typer.Option(metavar="ID", help="Show this turn, and half of N on each side.")
    ] = None,
    explain: Annotated[bool, typer.Option("--explain", help="Show each part of a score.")] = False,
    store: options.StoreDir = None,
    as_json: options.AsJson = False,
) -> None:
    """Search approved memories and skills. Pending ones are never returned.

    JSON: `[{id, text, tier, score, reviewed}]`, with `path`, or `session`, `turn` and `role`; where
    known `project`, `name`, `timestamp` and `doubt`; on request `explanation: {relevance, recency,
    importance, parts, matched}`. A memory's id is that of the change that created it, and a skill's
    is its name.

    Example: `refl recall deploy region --user alice`
    """
    if bool(query) == (around is not None):
        problem = "A query and --around do not go together" if query else "There is no query"
        raise BadInput(problem, "Run `refl recall WORDS`, or `refl recall --around ID`.")
    opened, words = stores.opened(store), " ".join(query or [])
    if around is None:
        hits = opened.recall(words, k, user, episodes, project=project, explain=explain)
    else:
        hits = opened.around(around, k // 2, k // 2, user, project=project)
    if as_json:
        print_json(hits)
    elif around:
        print_turns(hits)
    elif hits:
        print_hits(hits, words)
    else:
        others = user is None and any((opened.root / "memories/users").glob("*"))
        say("Nothing found." + (" Users' own entries need --user NAME." if others else ""))
