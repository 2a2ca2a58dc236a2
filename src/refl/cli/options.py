"""Options that several commands share."""

from typing import Annotated

import typer

from refl.api import Store
from refl.cli.output import complain
from refl.errors import ReflError
from refl.store.layout import Layout, named_or_nearest_store, personal_store


def open_for_writing(store: str | None) -> Store:
    opened = Store.open(store)
    if not store and not named_or_nearest_store():
        complain(f"No store is here, so this goes to your personal one, {opened.root}.")
    return opened


def _pending_ids(incomplete: str) -> list[tuple[str, str]]:
    from refl.store.inbox import Inbox
    from refl.text import one_line, visible

    try:
        changes = Inbox(Layout.at(named_or_nearest_store() or personal_store())).load_all()[0]
    except (ReflError, OSError):
        return []
    return [
        (c.id, visible(one_line(c.summary, 50))) for c in changes if c.id.startswith(incomplete)
    ]


StoreDir = Annotated[str | None, typer.Option("--store", metavar="DIR", help="The store to use.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Author = Annotated[str | None, typer.Option(metavar="NAME", help="Who is proposing this.")]
ForUser = Annotated[str | None, typer.Option(metavar="NAME", help="Keep it to this user's recall.")]
AgentUser = Annotated[str | None, typer.Option(metavar="NAME", help="Whom the agent works for.")]
Model = Annotated[
    list[str] | None, typer.Option(metavar="NAME", help="A text model. Repeat it for fallbacks.")
]
OfUser = Annotated[str | None, typer.Option(metavar="NAME", help="Only this user's.")]
OfKind = Annotated[
    str | None, typer.Option(metavar="NAME", help="Only this kind of change, or type of memory.")
]
OfSession = Annotated[str | None, typer.Option(metavar="ID", help="Only from this session.")]
Reviewer = Annotated[str | None, typer.Option(metavar="NAME", help="Who is approving this.")]
Session = Annotated[str | None, typer.Option(metavar="ID", help="The session that it came from.")]
Quote = Annotated[str | None, typer.Option(metavar="TEXT", help="The words that it is based on.")]
DerivedFrom = Annotated[
    list[str] | None, typer.Option(metavar="ID", help="An approved change that it builds on.")
]
ChangeId = Annotated[
    str,
    typer.Argument(metavar="ID", help="A change's id, or its start.", autocompletion=_pending_ids),
]
ChangeIds = Annotated[
    list[str] | None,
    typer.Argument(metavar="ID", help="Ids, or their starts.", autocompletion=_pending_ids),
]
