"""Options that several commands share."""

from typing import Annotated

import typer

from refl.cli.printing.output import interactive
from refl.errors import ReflError
from refl.hosts import registry
from refl.store import together
from refl.store.inbox import inbox_of
from refl.store.layout import Layout, named_or_nearest_store, personal_store
from refl.text import one_line, visible


def model_chain(models: list[str] | None) -> str:
    """Repeated `--model` options as one name, in which each is the fallback of the one before."""
    return " || ".join(models or [])


def agrees(question: str, yes: bool, as_json: bool, default: bool = False) -> bool:
    """`--yes`, else the person's answer, else `default` when nobody can be asked."""
    if yes or as_json or not interactive():
        return yes or default
    return typer.confirm(question, default=default)


def _pending_ids(incomplete: str) -> list[tuple[str, str]]:
    try:
        both = together.for_person(None)
        layouts = (
            both.existing if both else [Layout.at(named_or_nearest_store() or personal_store())]
        )
        changes = [change for each in layouts for change in inbox_of(each).load_all()[0]]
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
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")]
AllPending = Annotated[bool, typer.Option("--all", help="Every pending change.")]
Suggestions = Annotated[
    bool, typer.Option("--suggestions", help="The lessons that were too unsure to stage.")
]
HostName = Annotated[str, typer.Argument(metavar="HOST", help=f"{registry.listed()}.")]
AllProjects = Annotated[
    bool, typer.Option("--all-projects", help="In a project's store, read other projects' too.")
]
Query = Annotated[list[str] | None, typer.Argument(metavar="QUERY", help="What to look for.")]
AsUser = Annotated[str | None, typer.Option(metavar="NAME", help="Include this user's entries.")]
InProject = Annotated[
    str | None, typer.Option(metavar="DIR", help="A folder of the project; by default, here.")
]
NoSandbox = Annotated[
    bool, typer.Option("--no-sandbox", help="Run unreviewed code with all your rights.")
]
Advisories = Annotated[
    str | None, typer.Option(metavar="DIR", help="A folder or zip of OSV records.")
]
Online = Annotated[bool, typer.Option("--online", help="Ask the OSV API about the packages.")]
