"""Commands that read approved content."""

from typing import Annotated

import typer

from refl.api import Store
from refl.cli.options import AsJson, StoreDir
from refl.cli.output import fitted, paint, print_json, say

AsUser = Annotated[str | None, typer.Option(metavar="NAME", help="Include this user's entries.")]
_QUERY = typer.Argument(metavar="QUERY", help="Words to look for.")


def recall(
    query: Annotated[list[str], _QUERY],
    user: AsUser = None,
    k: Annotated[int, typer.Option("-k", metavar="N", min=1, help="How many results.")] = 10,
    episodes: Annotated[
        bool, typer.Option("--episodes", help="Also search unreviewed conversation turns.")
    ] = False,
    store: StoreDir = None,
    as_json: AsJson = False,
) -> None:
    """Search approved memories and skills. Pending ones are never returned.

    Example: `refl recall deploy region --user alice`
    """
    opened = Store.open(store)
    hits = opened.recall(" ".join(query), k, user, episodes)
    if as_json:
        print_json(hits)
        return
    for hit in hits:
        if hit.tier == "semantic":
            first, *rest = hit.text.splitlines()
            print(f"{paint(hit.id, fg='yellow')}  {paint(first)}")
            for line in rest:
                say(f"{'':14}{line}")
        else:
            label = "skill" if hit.reviewed else "unreviewed"
            text = hit.text.partition("\n")[0] if hit.reviewed else f"(turn {hit.turn}) {hit.text}"
            print(
                f"{paint(f'{label:<12}', fg='cyan' if hit.reviewed else 'red')}  {fitted(text, 14)}"
            )
    if not hits:
        others = user is None and any((opened.root / "memories/users").glob("*"))
        say("Nothing found." + (" Users' own entries need --user NAME." if others else ""))


def context(
    query: Annotated[list[str] | None, _QUERY] = None,
    user: AsUser = None,
    budget: Annotated[int, typer.Option(metavar="N", min=1, help="Most tokens, estimated.")] = 2000,
    store: StoreDir = None,
    as_json: AsJson = False,
) -> None:
    """Print the approved entries that fit a query, or the newest, as a prompt block."""
    block = Store.open(store).context(" ".join(query or []), user, budget)
    if as_json:
        print_json({"context": block})
        return
    for line in block.splitlines():
        say(line)
