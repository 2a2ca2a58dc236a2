import sys
from collections.abc import Callable
from functools import partial
from typing import Annotated

import typer

from refl.api.store_pair import StorePair
from refl.cli.printing.output import complain
from refl.cli.shared import options, stores
from refl.cli.shared.rules import print_staging_with_rules
from refl.errors import BadInput
from refl.propose.staging import Staging
from refl.store import limits
from refl.store.layout import is_personal
from refl.text import decode


def remember(
    text: Annotated[
        str, typer.Argument(metavar="TEXT", help="The memory; - reads standard input.")
    ],
    user: options.ForUser = None,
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
    private: Annotated[
        bool, typer.Option("--private", help="For you alone, in your own store.")
    ] = False,
    no_enforce: Annotated[
        bool, typer.Option("--no-enforce", help="Propose no rule, whatever its wording gives.")
    ] = False,
    author: options.Author = None,
    session: options.Session = None,
    quote: options.Quote = None,
    derived_from: options.DerivedFrom = None,
    store: options.StoreDir = None,
    as_json: options.AsJson = False,
) -> None:
    """Stage a memory, or log a learning, an error or a feature request.

    It keeps your words. It skips exact copies, even of rejected memories, flags contradictions, and
    edits an approved entry only if the text states a change ("we moved…") or with `--supersedes
    ID`.

    Example: `refl remember "Deploy production to us-west-2."`

    Example: `refl remember "dot: command not found" --type error --fix "Install Graphviz."`
    """
    opened = stores.for_writing(store)
    stage: Callable[..., Staging] = opened.remember
    if private and user:
        raise BadInput("--private and --user do not combine", "Give one or the other.")
    if private and (isinstance(opened, StorePair) or not is_personal(opened.root)):
        stage = partial(stores.required_pair(opened, "--private").remember_for, True)
    result = stage(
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
        enforce=not no_enforce,
    )
    print_staging_with_rules(result, as_json)
    for change in result.staged if isinstance(opened, StorePair) and not user else ():
        if change.audience == "shared" and change.entry and change.entry.traits.is_about_the_user:
            complain(
                f"This is for the whole team. Else: `refl edit {change.id} --audience private`"
            )


def _piped() -> str:
    """PowerShell pipes UTF-16."""
    data = sys.stdin.buffer.read(limits.MEMORY_BYTES + 1)
    limits.require_memory_size(len(data))
    try:
        return decode(data).replace("\r\n", "\n")
    except UnicodeDecodeError:
        raise BadInput("The input is not UTF-8 text", "Save it as UTF-8.") from None
