"""init, status, config and doctor."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from refl.api import Store
from refl.cli.options import AsJson, StoreDir
from refl.cli.output import paint, print_json, print_staging, say
from refl.cli.recalled import print_activity, size
from refl.errors import BadInput
from refl.store import settings
from refl.store.layout import Layout
from refl.text import age, count

if TYPE_CHECKING:
    from refl.review.status import Status

_MOST_PROBLEMS = 20
_HOLDS = {
    "semantic": ("memory", "memories"),
    "procedural": ("skill", "skills"),
    "episodic": ("turn", "turns"),
    "archive": ("turn", "turns"),
}
_MARKS = {
    "ok": ("ok", "green"),
    "problem": ("PROBLEM", "red"),
    "not-checked": ("skipped", "yellow"),
}


def init(
    folder: Annotated[str | None, typer.Argument(metavar="DIR", help="By default, here.")] = None,
    store: StoreDir = None,
    as_json: AsJson = False,
) -> None:
    """Make a folder a store, and stage the skills that it already has.

    Inside a git repository the store joins it; elsewhere it gets its own.

    Example: `refl init ~/team-memory`
    """
    opened = Store(Layout.at(Path(folder or store or os.environ.get("REFL_STORE") or ".")))
    offered = opened.set_up()
    if as_json:
        print_json({"store": str(opened.root)} | offered.to_json())
        return
    say(f"Store ready at {opened.root}")
    if offered.staged or offered.skipped:
        print_staging(offered, as_json)
    else:
        say('Next: refl learn TRANSCRIPT, or refl remember "TEXT"')


def status(
    clear: Annotated[bool, typer.Option("--clear", help="Dismiss the hooks' failures.")] = False,
    store: StoreDir = None,
    as_json: AsJson = False,
) -> None:
    """Show each tier's size, what is waiting, what is used, hand edits and failed hooks."""
    report = Store.open(store).status(clear=clear)
    if as_json:
        print_json(report)
        return
    waiting = count(report.pending, "change") + (f", {report.stale} stale" if report.stale else "")
    if report.oldest_pending:
        oldest = age(report.oldest_pending)
        waiting += f"{'' if oldest == 'now' else f', oldest {oldest}'}. Next: refl review"
    held = f"{count(report.memories, 'memory', 'memories')}, {count(report.skills, 'skill')}"
    say(f"Store     {report.store}")
    say(f"Approved  {held}, from {count(report.approved, 'change')}")
    say(f"Pending   {waiting}")
    if report.suggestions:
        say(f"Suggested {count(report.suggestions, 'lesson')}. Next: refl review --suggestions")
    _print_tiers(report)
    for problem in report.problems[:_MOST_PROBLEMS]:
        say(f"! {problem.message}", fg="yellow")
    if len(report.problems) > _MOST_PROBLEMS:
        say(f"! and {len(report.problems) - _MOST_PROBLEMS} more; see `refl verify`.", fg="yellow")


def _print_tiers(report: "Status") -> None:
    for place, (tier, held) in enumerate(report.tiers.items()):
        what = count(held.count, *_HOLDS[tier])
        say(f"{'' if place else 'Tiers':<10}{tier:<12}{what:<17}{size(held.bytes):>8}")
    if report.stale_entries:
        say(f"Stale     {count(report.stale_entries, 'entry', 'entries')}. Next: refl curate")
    rest = [each for each in report.least_used if each not in report.most_used]
    for heading, listed in (("Most used", report.most_used), ("Least used", rest)):
        if listed:
            say(heading)
            print_activity(listed)


def config(
    words: Annotated[list[str] | None, typer.Argument(metavar="KEY VALUE")] = None,
    unset: Annotated[bool, typer.Option("--unset", help="Restore the default.")] = False,
    store: StoreDir = None,
    as_json: AsJson = False,
) -> None:
    """List the settings, show one, or change one.

    Example: `refl config editor "code --wait"`
    """
    words = words or []
    if words and words[0] in ("get", "set", "list"):  # the habit from git and npm
        words = words[1:]
    if len(words) > 2 or (unset and len(words) != 1):
        raise BadInput("That is not a setting", "Give KEY, KEY VALUE (quoted), or KEY --unset.")
    opened = Store.open(store)
    if words:
        settings.lookup(words[0])
    if unset or len(words) == 2:
        opened.configure(words[0], None if unset else words[1])
    values = {
        key: value for key, value in opened.settings().items() if key in words[:1] or not words
    }
    if as_json:
        print_json(values)
    elif len(words) == 1 and not unset:
        say("" if values[words[0]] is None else str(values[words[0]]))
    else:
        for key, value in values.items():
            setting = settings.lookup(key)
            print(
                f"{paint(key, bold=True)} = {paint('(not set)' if value is None else str(value))}"
            )
            say(f"  {setting.help} {'Personal' if setting.personal else 'Shared'}.", dim=True)


def doctor(store: StoreDir = None, as_json: AsJson = False) -> None:
    """Check git, each connected agent, llama.cpp and each model. Exits 1 on a problem."""
    from refl.doctor import examine

    checks = []
    for check in examine(store):
        checks.append(check)
        if not as_json:
            mark, colour = _MARKS[check.status]
            print(paint(f"{mark:<9}", fg=colour), paint(f"{check.name}: {check.message}"), sep="")
    healthy = all(check.status != "problem" for check in checks)
    if as_json:
        print_json({"ok": healthy, "checks": checks})
    if not healthy:
        raise typer.Exit(1)
