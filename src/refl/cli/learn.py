from collections import Counter
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from refl.cli.printing.output import (
    complain,
    fitted,
    interactive,
    print_skipped,
    print_staged_total,
    print_staging,
    say,
)
from refl.cli.printing.progress import progress_bars
from refl.cli.shared import options, stores
from refl.cli.shared.offer import offer_before_learning
from refl.cli.shared.rules import print_with_rules
from refl.hosts import histories, registry
from refl.learn.options import Options
from refl.store.change import Change
from refl.text import count

if TYPE_CHECKING:  # it loads all of learning, which --help should not wait for
    from refl.api import Store
    from refl.learn.pipeline import Learning

_ALSO_FROM = (*histories.NAMES, "all")
_MOST_CHANGES = 8
_MOST_SKIPPED = 4


def learn(
    files: Annotated[
        list[str] | None, typer.Argument(metavar="FILE", help="Transcripts; `-` is stdin.")
    ] = None,
    host: Annotated[
        str | None,
        typer.Option(
            "--from", metavar="HOST", help=f"Find the sessions: {registry.listed(*_ALSO_FROM)}."
        ),
    ] = None,
    since: Annotated[
        str | None,
        typer.Option(metavar="WHEN", help="Only sessions active since 2026-12-01, or 7d."),
    ] = None,
    all_projects: options.AllProjects = False,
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
    user: options.ForUser = None,
    model: options.Model = None,
    author: options.Author = None,
    store: options.StoreDir = None,
    as_json: options.AsJson = False,
) -> None:
    """Stage what conversations teach: rules, facts, fixes and skills.

    With --from, each run reads only what is new.

    JSON: what was staged, and `sessions`, `user_turns`, `evaluations`, `files`, `looked_in`,
    `failures`, `failed`, `suggested`, `scripted`, `without_model`, `budget`, `out_of_budget`,
    `unread`, `left_out`, and a dry run's `would_stage`.

    Example: `refl learn --from {host} --since 7d`
    """
    opened = stores.for_writing(store)
    if interactive() and not (as_json or dry_run or model):
        wanted = Options.checked(
            files or [], since, host=host, all_projects=all_projects, scripted=scripted or None
        )
        _offer_a_model(opened, files or [], wanted)
    with progress_bars() as progress:
        result = opened.learn(
            *files or (),
            user=user,
            author=author,
            model=options.model_chain(model),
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


def _offer_a_model(store: "Store", files: list[str], wanted: Options) -> None:
    """A history has no host, so its reader is chosen as for a file that was named."""
    if wanted.host and registry.named(wanted.host, *_ALSO_FROM) in histories.NAMES:
        from refl.hosts import discovery

        found = discovery.find(wanted.host, wanted.since, tell=lambda _: None)  # learning tells
        files = list(map(str, found.files))
        wanted = replace(wanted, host=None, scripted=wanted.reads_scripted)
    offer_before_learning(store, files, wanted)


def print_learning(result: "Learning", dry_run: bool) -> None:
    if result.sessions:
        ends = Counter(each.outcome for each in result.evaluations if each.outcome != "unknown")
        judged = f" ({', '.join(f'{end}: {n}' for end, n in ends.items())})" if ends else ""
        turns, read = count(result.user_turns, "user turn"), count(result.sessions, "session")
        say(f"Read {turns} in {read}{judged}.")
    if dry_run:
        _print_dry_run(result)
        return
    _print_staged(result.staged)
    _print_skipped(result)
    _print_models(result)
    _print_next_step(result)


def _print_dry_run(result: "Learning") -> None:
    for file in result.files:
        say(f"Would read {file}", dim=True)
    for change in result.would_stage:
        say(f"Would stage  {fitted(change.summary, 13)}")
    if result.suggested:
        say(f"Would keep {count(result.suggested, 'suggestion')} outside the queue.")
    _print_skipped(result)
    say("A dry run: no model was called, and nothing was kept.")


def _print_staged(changes: list[Change]) -> None:
    if len(changes) <= _MOST_CHANGES + 1:
        print_with_rules(changes)
        return
    most_said = sorted(changes, key=lambda change: -change.support[0])
    print_with_rules(most_said[:_MOST_CHANGES])
    rest = most_said[_MOST_CHANGES:]
    warned = sum(bool(change.warnings) for change in rest)
    say(f"and {len(rest)} more{f', {warned} with a warning' if warned else ''}", dim=True)


def _print_skipped(result: "Learning") -> None:
    """Refusals are all shown. The lines about the whole run come last, so those are kept."""
    skipped, most = result.skipped, _MOST_SKIPPED + len(result.left_out)
    usual = [each for each in skipped if not each.refused]
    if len(usual) <= most:
        print_skipped(skipped)
        return
    shown = [each for each in usual if not each.id][-most:]
    print_skipped([each for each in skipped if each.refused] + shown)
    more = count(len(usual) - len(shown), "lesson")
    say(f"Skipped: {more} that the store has seen or has no use for.", dim=True)


def _print_models(result: "Learning") -> None:
    if result.sessions and (formats := result.without_model):
        some = f"the {' and '.join(formats)} sessions" if result.budget else "these sessions"
        say(f"No capable model read {some}. One would find more: `refl models choose`")
    if use := result.budget:
        if result.out_of_budget:
            turns, sessions = result.unread.user_turns, result.unread.sessions
            left = f"{count(turns, 'user turn')} in {count(sessions, 'session')}"
            say(f"The budget is spent: {use}. Left to read: {left if turns else 'nothing'}.")
            say("Run this again tomorrow, or after `refl config daily_tokens NUMBER`.")
        elif use.used_by_this_run:
            say(f"The model used about {use.used_by_this_run:,} tokens; {use}.", dim=True)


def _print_next_step(result: "Learning") -> None:
    if result.suggested:
        kept = count(result.suggested, "suggestion")
        say(f"Kept {kept}, too unsure to stage: refl review --suggestions")
    print_staged_total(result.staged)
