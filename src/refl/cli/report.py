from typing import Annotated

import typer

from refl.cli.printing.output import print_json
from refl.cli.shared import options, stores


def report(
    since: Annotated[
        str | None, typer.Option(metavar="WHEN", help="From a day, or a span back such as 30d.")
    ] = None,
    until: Annotated[
        str | None, typer.Option(metavar="WHEN", help="To the end of a day, or a span back.")
    ] = None,
    user: options.OfUser = None,
    store: options.StoreDir = None,
    as_json: options.AsJson = False,
) -> None:
    """Show whether the lessons help: what was served, stopped, and had to be said again.

    For each lesson it counts the sessions that were served it, the calls that its rule stopped, and
    the turns in which a person said it again after approval. A chart shows each week's corrections:
    turns that object to the agent's work, give it a rule or repeat a lesson.

    It ends with what to do: enforce or reword a lesson that is still corrected, or retire one with
    no use in 30 days and 20 sessions. A host that reads exported files cannot be counted, so while
    one is connected nothing is called unused.

    JSON: `{lessons: [{id, summary, served, stopped, corrected_again, asked, warned, enforced,
    audience, user}], weeks, advice, since, until, hook_connected, exported, sessions_served,
    sessions_read, stopped, asked, warned}`.

    Example: `refl report --since 30d`
    """
    from refl.cli.printing.report import print_report

    counted = stores.opened(store).report(since, until, user)
    if as_json:
        print_json(counted)
    else:
        print_report(counted, store)
