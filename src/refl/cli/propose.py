"""Commands that stage changes."""

import sys
from typing import Annotated

import typer

from refl.cli.options import (
    AsJson,
    Author,
    DerivedFrom,
    ForUser,
    Quote,
    Session,
    StoreDir,
    open_for_writing,
)
from refl.cli.output import print_staging
from refl.errors import BadInput
from refl.store import limits
from refl.text import decode


def remember(
    text: Annotated[
        str, typer.Argument(metavar="TEXT", help="The memory; - reads standard input.")
    ],
    user: ForUser = None,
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
    author: Author = None,
    session: Session = None,
    quote: Quote = None,
    derived_from: DerivedFrom = None,
    store: StoreDir = None,
    as_json: AsJson = False,
) -> None:
    """Stage a memory, or log a learning, an error or a feature request.

    Example: `refl remember "Deploy production to us-west-2."`

    Example: `refl remember "dot: command not found" --type error --fix "Install Graphviz."`
    """
    result = open_for_writing(store).remember(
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


def distill(
    ids: Annotated[list[str], typer.Argument(metavar="ID", help="Approved memories, in order.")],
    name: Annotated[str, typer.Option(metavar="SKILL", help="The new skill's name.")],
    when: Annotated[
        str | None, typer.Option(metavar="TEXT", help="When an agent should use it.")
    ] = None,
    author: Author = None,
    store: StoreDir = None,
    as_json: AsJson = False,
) -> None:
    """Stage a new skill made of chosen memories.

    Example: `refl distill 3fa9 77c1 --name release-api --when "Use when releasing the API."`
    """
    result = open_for_writing(store).distill(*ids, name=name, when=when, author=author)
    print_staging(result, as_json)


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
    result = open_for_writing(store).propose(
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


def forget(
    target: Annotated[
        str, typer.Argument(metavar="ID|SKILL", help="A memory's id or a skill's name.")
    ],
    author: Author = None,
    session: Session = None,
    store: StoreDir = None,
    as_json: AsJson = False,
) -> None:
    """Stage the removal of a memory or a skill.

    Example: `refl forget ship-docs`
    """
    print_staging(open_for_writing(store).forget(target, author=author, session=session), as_json)


def adopt(
    path: Annotated[str | None, typer.Argument(metavar="PATH", help="By default, all.")] = None,
    author: Author = None,
    store: StoreDir = None,
    as_json: AsJson = False,
) -> None:
    """Stage hand edits in skills/ and memories/ for review.

    Example: `refl adopt skills/ship-docs`
    """
    result = open_for_writing(store).adopt(path, author=author)
    print_staging(result, as_json)
    if any(each.refused for each in result.skipped):
        raise typer.Exit(2)


def _piped() -> str:
    """PowerShell pipes UTF-16."""
    data = sys.stdin.buffer.read(limits.MEMORY_BYTES + 1)
    limits.require_memory_size(len(data))
    try:
        return decode(data).replace("\r\n", "\n")
    except UnicodeDecodeError:
        raise BadInput("The input is not UTF-8 text", "Save it as UTF-8.") from None
