"""Commands that stage changes."""

import sys
from functools import partial
from typing import Annotated

import typer

from refl.api import Store
from refl.cli.options import AsJson, Author, DerivedFrom, Quote, Session, StoreDir
from refl.cli.output import complain, print_staging, say
from refl.cli.progress import progress_bars
from refl.store.layout import named_or_nearest_store
from refl.text import count

ForUser = Annotated[str | None, typer.Option(metavar="NAME", help="Keep it to this user's recall.")]


def _open(store: str | None) -> Store:
    opened = Store.open(store)
    if not store and not named_or_nearest_store():
        complain(f"No store is here, so this goes to your personal one, {opened.root}.")
    return opened


def learn(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="Transcripts.")],
    user: ForUser = None,
    model: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A model to word the lessons. Repeat it for fallbacks."),
    ] = None,
    author: Author = None,
    store: StoreDir = None,
    as_json: AsJson = False,
) -> None:
    """Stage the lasting corrections and preferences in transcripts.

    Reads Claude Code JSONL, OpenClaw JSONL and refl's own JSON.

    Example: `refl learn ~/.claude/projects/PROJECT/*.jsonl`
    """
    with progress_bars() as progress:
        result = _open(store).learn(
            *files,
            user=user,
            author=author,
            model=" || ".join(model or []),
            on_progress=partial(progress, "Wording lessons"),
        )
    if not as_json:
        say(f"Read {count(result.user_turns, 'user turn')} in {count(result.sessions, 'session')}.")
    print_staging(result, as_json, repeat_warnings=not result.failed)  # a failure has its own line
    if result.failed:
        raise typer.Exit(4)


def remember(
    text: Annotated[
        str, typer.Argument(metavar="TEXT", help="The memory; - reads standard input.")
    ],
    user: ForUser = None,
    author: Author = None,
    session: Session = None,
    quote: Quote = None,
    derived_from: DerivedFrom = None,
    store: StoreDir = None,
    as_json: AsJson = False,
) -> None:
    """Stage a memory.

    Example: `refl remember "Deploy production to us-west-2."`
    """
    result = _open(store).remember(
        sys.stdin.read() if text == "-" else text,
        user,
        author=author,
        session=session,
        quote=quote,
        derived_from=derived_from or (),
    )
    print_staging(result, as_json)


def propose(
    folder: Annotated[str, typer.Argument(metavar="DIR", help="A folder with a SKILL.md.")],
    summary: Annotated[
        str | None, typer.Option("--summary", "-m", metavar="TEXT", help="What changed and why.")
    ] = None,
    name: Annotated[
        str | None, typer.Option(metavar="NAME", help="Its folder in skills/; by default its name.")
    ] = None,
    author: Author = None,
    session: Session = None,
    quote: Quote = None,
    derived_from: DerivedFrom = None,
    store: StoreDir = None,
    as_json: AsJson = False,
) -> None:
    """Stage a folder as a new skill, or as the next version of one.

    The folder is the whole skill: an approved file that it lacks is removed.

    Example: `refl propose drafts/ship-docs -m "Warn about stale caches"`
    """
    result = _open(store).propose(
        folder,
        name=name,
        summary=summary,
        author=author,
        session=session,
        quote=quote,
        derived_from=derived_from or (),
    )
    print_staging(result, as_json)


def forget(
    target: Annotated[
        str, typer.Argument(metavar="ID|SKILL", help="A memory's id or a skill's name.")
    ],
    author: Author = None,
    session: Session = None,
    store: StoreDir = None,
    as_json: AsJson = False,
) -> None:
    """Stage the removal of a memory or a skill."""
    print_staging(_open(store).forget(target, author=author, session=session), as_json)


def adopt(
    path: Annotated[str | None, typer.Argument(metavar="PATH", help="By default, all.")] = None,
    author: Author = None,
    store: StoreDir = None,
    as_json: AsJson = False,
) -> None:
    """Stage hand edits in skills/ and memories/ for review."""
    result = _open(store).adopt(path, author=author)
    print_staging(result, as_json)
    if any(each.refused for each in result.skipped):
        raise typer.Exit(2)
