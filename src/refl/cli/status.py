from typing import Annotated

import typer

from refl.api.store_pair import StorePair
from refl.cli.printing.capture import print_capture
from refl.cli.printing.output import print_json, say
from refl.cli.printing.usage import print_activity, size
from refl.cli.shared import options, stores
from refl.review.status import Status
from refl.text import age, count

_MOST_PROBLEMS = 20
_HOLDS = {
    "semantic": ("memory", "memories"),
    "procedural": ("skill", "skills"),
    "episodic": ("turn", "turns"),
    "archive": ("turn", "turns"),
}


def status(
    clear: Annotated[bool, typer.Option("--clear", help="Dismiss the hooks' failures.")] = False,
    store: options.StoreDir = None,
    as_json: options.AsJson = False,
) -> None:
    """Show each tier's size, what is waiting, left out and used, hand edits and failed hooks.

    JSON: `{store, memories, skills, approved, pending, stale, oldest_pending, oldest_pending_days,
    suggestions, problems, tiers: {TIER: {count, bytes}}, stale_entries, most_used, least_used,
    capture}`. `most_used` and `least_used` are `[{id, path, summary, uses, last_used, unused_days,
    pinned}]`.
    """
    opened = stores.opened(store)
    report = opened.status(clear=clear)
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
    for own in opened.stores[1:] if isinstance(opened, StorePair) else ():
        say(f"Yours     {own.root}, whose changes count below too")
    say(f"Pending   {waiting}")
    if report.suggestions:
        say(f"Suggested {count(report.suggestions, 'lesson')}. Next: refl review --suggestions")
    print_capture(report.capture)
    _print_tiers(report)
    for problem in report.problems[:_MOST_PROBLEMS]:
        say(f"! {problem.message}", fg="yellow")
    if len(report.problems) > _MOST_PROBLEMS:
        say(f"! and {len(report.problems) - _MOST_PROBLEMS} more; see `refl verify`.", fg="yellow")


def _print_tiers(report: Status) -> None:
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
