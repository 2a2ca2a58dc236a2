"""Choosing what is learned from and recorded."""

import os
from pathlib import Path
from shlex import quote
from typing import Annotated

import typer

from refl.cli.printing.capture import print_capture
from refl.cli.printing.output import complain, print_json, say
from refl.cli.shared import options
from refl.errors import BadInput, ReflError
from refl.store import capture as choices
from refl.store.capture import Capture, Exclusion
from refl.store.layout import Layout, existing_store, personal_store
from refl.text import count

capture = typer.Typer()

_MOST_LISTED = 5
_Project = Annotated[
    str | None,
    typer.Argument(metavar="PROJECT", help="A folder in it, or its address; by default, here."),
]
_Folder = Annotated[
    str | None,
    typer.Option(metavar="PATTERN", help="A folder with all below it, or a quoted pattern."),
]
_Session = Annotated[
    str | None, typer.Option(metavar="ID", help="A session's id, or its transcript's file.")
]


@capture.callback(invoke_without_command=True)
def listing(context: typer.Context, as_json: options.AsJson = False) -> None:
    """Keep projects, folders or sessions out of learning and recording, or pause both.

    Alone, it lists what is left out. The choice is yours only, and holds for all your stores.
    """
    if context.invoked_subcommand:
        if as_json:
            raise BadInput("--json came too early", f"Put it after {context.invoked_subcommand}.")
    elif as_json:
        print_json(choices.load())
    elif (chosen := choices.load()) == Capture():
        say("Nothing is left out. See `refl capture --help`.")
    else:
        print_capture(chosen)


@capture.command()
def exclude(
    project: _Project = None,
    folder: _Folder = None,
    session: _Session = None,
    as_json: options.AsJson = False,
) -> None:
    """Keep out a project in all its clones and work trees, some folders, or one session.

    Example: `refl capture exclude --folder '~/clients/*'`
    """
    named = _named(project, folder, session)
    with choices.changing() as chosen:
        for each in named:
            chosen.exclude(each)
    recorded = _recorded(named)
    if as_json:
        print_json(chosen.to_json() | {"recorded": recorded})
        return
    for each in named:
        say(f"Excluded {each}. `{each.lifted_by}` lifts that.")
    if not recorded and session and not os.path.isfile(session):
        say("No recorded session here has that id. It must be the whole id.", dim=True)
        return
    if not recorded:
        say("What was recorded before stays: see `refl sessions` and `refl purge`.", dim=True)
        return
    say(f"What was recorded before stays, from {count(len(recorded), 'session')}. To erase it:")
    for found in recorded[:_MOST_LISTED]:
        say(f"  `refl purge --session {quote(found['session'])} --store {quote(found['store'])}`")
    if len(recorded) > _MOST_LISTED:
        say(f"  and {len(recorded) - _MOST_LISTED} more, which --json lists")


@capture.command()
def include(
    project: _Project = None,
    folder: _Folder = None,
    session: _Session = None,
    as_json: options.AsJson = False,
) -> None:
    """Lift an exclusion. What was said meanwhile can then be learned too."""
    named = _named(project, folder, session)
    with choices.changing() as chosen:
        lifted = [gone for each in named for gone in chosen.include(each)]
        places = [each.name for each in named if each.kind == "folder"]
        places += [tree for each in named + lifted for tree in each.work_trees]
        other = next(filter(None, (chosen.exclusion_of(None, Path(p)) for p in places)), None)
        if not lifted and other:
            raise BadInput(f"That is left out as part of {other}", f"Run `{other.lifted_by}`.")
        if not lifted:
            raise BadInput(f"There is no exclusion of {named[0]}", "`refl capture` lists them.")
    if as_json:
        print_json(chosen)
        return
    for each in lifted:
        say(f"Included {each} again. Next: refl learn --from HOST")
    if other:
        say(f"It is still left out as part of {other}: `{other.lifted_by}`", fg="yellow")
    if chosen.paused_since:
        say("Capture is still paused: `refl capture resume`", fg="yellow")


@capture.command()
def pause(as_json: options.AsJson = False) -> None:
    """Stop learning and recording. What is said until `resume` is never read."""
    with choices.changing() as chosen:
        was_paused = chosen.paused_since
        chosen.pause()
    if as_json:
        print_json(chosen)
    else:
        state = "was already paused" if was_paused else "is paused"
        say(f"Capture {state}. Nothing that is said until `refl capture resume` will be read.")


@capture.command()
def resume(as_json: options.AsJson = False) -> None:
    """End a pause. What was said during it stays out."""
    with choices.changing() as chosen:
        was_paused = chosen.paused_since
        chosen.resume()
    if as_json:
        print_json(chosen)
    elif was_paused:
        say("Capture goes on. What was said during the pause stays out.")
    else:
        say("Capture was not paused.")


def _named(project: str | None, folder: str | None, session: str | None) -> list[Exclusion]:
    if sum(each is not None for each in (project, folder, session)) > 1:
        raise BadInput(
            "More than one thing is named",
            "Give a project, --folder or --session. Quote a pattern, or the shell expands it.",
        )
    if folder is not None:
        return [choices.of_folders(folder)]
    if session is None:
        return [choices.of_project(project or ".")]
    if not os.path.isfile(session) and not session.endswith((".json", ".jsonl")):
        return [choices.of_session(session)]
    from refl.hosts.transcripts import read_transcripts

    ids = dict.fromkeys(piece.session or "" for piece in read_transcripts(Path(session)))
    return list(map(choices.of_session, ids))


def _recorded(named: list[Exclusion]) -> list[dict[str, str]]:
    """In the store here and the person's own. Episodes name their project, but not their folder."""
    from refl.recall import episodes

    try:
        roots = {root.resolve() for root in (existing_store(None), personal_store()) if root}
        found = []
        for layout in filter(episodes.exist, map(Layout.at, sorted(roots))):
            with episodes.opened(layout) as kept:
                rows = dict.fromkeys((each.id, each.project) for each in kept.sessions())
            found += [
                {"session": id, "store": str(layout.root)}
                for id, project in rows
                if any(each.has_session(id) or project in each.names for each in named)
            ]
    except ReflError as error:
        complain(f"Could not look for what was recorded before. {error}")
        return []
    return found
