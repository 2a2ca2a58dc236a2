"""Commands that read approved content, and keep it in order."""

from functools import partial
from typing import Annotated

import typer

from refl.api import Store
from refl.cli.options import AsJson, Author, StoreDir
from refl.cli.output import print_json, print_staging, say
from refl.cli.progress import progress_bars
from refl.cli.recalled import print_activity, print_hits, print_turns, size
from refl.errors import BadInput
from refl.text import count

AsUser = Annotated[str | None, typer.Option(metavar="NAME", help="Include this user's entries.")]
InProject = Annotated[
    str | None, typer.Option(metavar="DIR", help="A folder of the project; by default, here.")
]
Query = Annotated[list[str] | None, typer.Argument(metavar="QUERY", help="What to look for.")]
_MOST_STALE = 10


def recall(
    query: Query = None,
    user: AsUser = None,
    project: InProject = None,
    k: Annotated[int, typer.Option("-k", metavar="N", min=1, help="How many results.")] = 10,
    episodes: Annotated[
        bool, typer.Option("--episodes", help="Also search unreviewed conversation turns.")
    ] = False,
    around: Annotated[
        str | None, typer.Option(metavar="ID", help="Show this turn, and half of N on each side.")
    ] = None,
    explain: Annotated[bool, typer.Option("--explain", help="Show each part of a score.")] = False,
    store: StoreDir = None,
    as_json: AsJson = False,
) -> None:
    """Search approved memories and skills. Pending ones are never returned.

    Example: `refl recall deploy region --user alice`
    """
    if bool(query) == (around is not None):
        problem = "A query and --around do not go together" if query else "There is no query"
        raise BadInput(problem, "Run `refl recall WORDS`, or `refl recall --around ID`.")
    opened, words = Store.open(store), " ".join(query or [])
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


def context(
    query: Query = None,
    user: AsUser = None,
    project: InProject = None,
    budget: Annotated[int, typer.Option(metavar="N", min=1, help="Most tokens, estimated.")] = 2000,
    skill: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Include this skill's instructions.")
    ] = None,
    store: StoreDir = None,
    as_json: AsJson = False,
) -> None:
    """Print an agent's prompt block: rules, profile, what is relevant, known errors and skills.

    Example: `refl context deploy the API --budget 500`
    """
    words, opened = " ".join(query or []), Store.open(store)
    block = opened.context_block(words, user, budget, project=project, skills=skill or ())
    if as_json:
        print_json(block)
    elif block.text:
        print(block.text)  # its control characters are already spelled out


def curate(store: StoreDir = None, as_json: AsJson = False) -> None:
    """Compact old episodes, and propose to merge, archive, drop and promote entries."""
    with progress_bars() as report:
        result = Store.open(store).curate(on_progress=partial(report, "Comparing entries"))
    if not as_json and (moved := result.compacted).turns:
        sizes = f"{size(moved.bytes_before)} to {size(moved.bytes_after)}"
        say(f"Compacted {count(moved.turns, 'turn')} into the archive, from {sizes}.")
    if not as_json and result.stale:
        say(f"Stale: {count(len(result.stale), 'entry', 'entries')}. `refl pin ID` keeps one.")
        print_activity(result.stale[:_MOST_STALE])
        if len(result.stale) > _MOST_STALE:
            say(f"  and {len(result.stale) - _MOST_STALE} more, which --json lists")
    print_staging(result, as_json)


def pin(
    target: Annotated[str, typer.Argument(metavar="ID|SKILL", help="A memory or a skill.")],
    remove: Annotated[bool, typer.Option("--remove", help="Unpin it.")] = False,
    author: Author = None,
    store: StoreDir = None,
    as_json: AsJson = False,
) -> None:
    """Propose a pin. What is pinned is never archived, and a pinned memory is in every prompt.

    Example: `refl pin 3fa9`
    """
    print_staging(Store.open(store).pin(target, not remove, author=author), as_json)


def index(store: StoreDir = None, as_json: AsJson = False) -> None:
    """Index and embed everything now, so that no search has to wait for it."""
    with progress_bars() as report:
        done = Store.open(store).index(on_progress=partial(report, "Embedding"))
    if as_json:
        print_json(done)
        return
    held = f"{count(done['entries'] or 0, 'entry', 'entries')}, {count(done['turns'] or 0, 'turn')}"
    embedded = done["embedded"]
    rest = (
        "No embedder is in use" if embedded is None else f"Embedded {count(embedded, 'new text')}"
    )
    say(f"Indexed {held}. {rest}.")
