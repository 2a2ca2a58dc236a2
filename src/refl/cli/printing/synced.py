"""What `connect` and `sync` did to an agent's files."""

import typer

from refl.cli.printing.output import (
    complain,
    fitted,
    print_changes,
    print_how_many_more,
    print_json,
    print_skipped,
    say,
)
from refl.sync.report import Synced
from refl.text import count

_MOST_LEFT_OUT = 50


def print_synced(result: Synced) -> None:
    for verb, paths in (("Wrote", result.written), ("Removed", result.removed)):
        for path in paths:
            say(f"{verb} {path}")
    for omission in result.omissions:
        say(f"! {omission}.", fg="yellow")
        for entry in omission.entries[:_MOST_LEFT_OUT]:
            say(f"  left out {entry.id}  {fitted(entry.summary, 25)}")
        print_how_many_more(len(omission.entries), _MOST_LEFT_OUT)
    print_changes(result.staged)
    print_skipped(result.skipped)
    if result.staged:
        say(f"Staged {count(len(result.staged), 'change')} of the agent's own. Next: refl review")


def finish_sync(result: Synced, as_json: bool) -> None:
    """Print the JSON, if it was asked for, and the failures. Any failure exits 4."""
    if as_json:
        print_json(result)
        for omission in result.omissions:
            complain(f"{omission}; see left_out.")
    for failure in result.failures:
        complain(failure)
    if result.failures:
        raise typer.Exit(4)
