"""learn, and what it made of each session."""

from collections import Counter
from typing import TYPE_CHECKING, Annotated

import typer

from refl.api import Store
from refl.cli.learned import print_learning
from refl.cli.offer import offer_before_learning
from refl.cli.options import AsJson, Author, ForUser, Model, StoreDir, open_for_writing
from refl.cli.output import complain, fitted, interactive, paint, print_json, print_staging, say
from refl.cli.progress import progress_bars
from refl.hosts import registry
from refl.text import count

if TYPE_CHECKING:
    from refl.learn.signals.outcome import Evaluation

_COLOURS = {"success": "green", "failure": "red", "unknown": None}


def learn(
    files: Annotated[list[str] | None, typer.Argument(metavar="FILE", help="Transcripts.")] = None,
    host: Annotated[
        str | None,
        typer.Option(
            "--from",
            metavar="HOST",
            help=f"Find the sessions: {registry.listed('all')}.",
        ),
    ] = None,
    since: Annotated[
        str | None,
        typer.Option(metavar="WHEN", help="Only sessions active since 2026-12-01, or 7d."),
    ] = None,
    all_projects: Annotated[
        bool, typer.Option("--all-projects", help="In a project's store, read other projects' too.")
    ] = False,
    scripted: Annotated[
        bool, typer.Option("--scripted", help="With --from, read sessions that a program ran too.")
    ] = False,
    dry_run: Annotated[
        bool,
        typer.Option("--dry-run", help="Show what the rules find. Keep nothing, call no model."),
    ] = False,
    outcome: Annotated[
        str | None, typer.Option(metavar="WORD", help="success or failure, if you know which.")
    ] = None,
    user: ForUser = None,
    model: Model = None,
    author: Author = None,
    store: StoreDir = None,
    as_json: AsJson = False,
) -> None:
    """Stage what conversations teach: rules, facts, fixes and skills.

    With --from, each run reads only what is new.

    Example: `refl learn --from {host} --since 7d`
    """
    opened = open_for_writing(store)
    if interactive() and not (as_json or dry_run or model):
        from refl.learn.options import Options

        wanted = Options.checked(
            files or [], since, host=host, all_projects=all_projects, scripted=scripted or None
        )
        offer_before_learning(opened, files or [], wanted)
    with progress_bars() as progress:
        result = opened.learn(
            *files or (),
            user=user,
            author=author,
            model=" || ".join(model or []),
            host=host,
            since=since,
            all_projects=all_projects,
            scripted=scripted or None,
            outcome=outcome,
            dry_run=dry_run,
            on_progress=progress,
        )
    refusals = [each.reason for each in result.skipped if each.refused]
    if as_json:
        print_staging(result, as_json, repeat_warnings=not result.failed)  # that has its own line
        for reason in refusals:
            complain(reason)
    else:
        print_learning(result, dry_run)
    if result.failed or refusals:
        raise typer.Exit(4 if result.failed else 2)


def sessions(
    limit: Annotated[int, typer.Option("-n", metavar="N", min=1, help="How many.")] = 20,
    store: StoreDir = None,
    as_json: AsJson = False,
) -> None:
    """Show how each learned session ended, who judged that, and what it taught."""
    evaluations = Store.open(store).sessions(limit)
    if as_json:
        print_json(evaluations)
        return
    for each in evaluations:
        print(paint(f"{each.outcome:<8}", fg=_COLOURS[each.outcome]), fitted(each.session, 9))
        for line in _details(each):
            say(f"{'':9}{fitted(line, 9)}", dim=True)
    if not evaluations:
        say("No session has been learned from. Next: refl learn --from HOST")


def _details(evaluation: "Evaluation") -> list[str]:
    judge = evaluation.evaluator
    taught = [count(evaluation.corrections, "correction"), count(len(evaluation.rules), "lesson")]
    lines = [
        ", ".join(taught + [count(len(evaluation.focus), "focus note")] * bool(evaluation.focus))
    ]
    if judge.kind != "none":
        parts = evaluation.failure, f"judged by: {judge.kind}", judge.result
        lines.append("; ".join(filter(None, parts)))
    if evaluation.shadow:
        verdicts = Counter(each.better for each in evaluation.shadow)
        lines.append("better answer: " + ", ".join(f"{who} {n}" for who, n in verdicts.items()))
    return lines
