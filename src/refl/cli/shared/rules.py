"""Rules in a plain listing."""

from __future__ import annotations

from typing import TYPE_CHECKING

from refl.cli.printing.output import (
    print_changes,
    print_skipped,
    print_staged_total,
    print_staging,
    say,
)
from refl.store.change import Change

if TYPE_CHECKING:
    from refl.enforce.rule import Rule
    from refl.propose.staging import Staging
    from refl.review.replay import Replayer
    from refl.review.rule_lines import RuleLine

_COLOURS = {"rule": "cyan", "loss": "red"}


def print_with_rules(changes: list[Change], replayer: Replayer | None = None) -> None:
    """A list has a line for each rule. Its examples are in the change's diff."""
    for change in changes:
        print_changes([change])
        print_rules_of(change, replayer, details=len(changes) == 1)


def print_staging_with_rules(result: Staging, as_json: bool) -> None:
    if as_json:
        print_staging(result, as_json)
        return
    print_with_rules(result.staged)
    print_skipped(result.skipped)
    print_staged_total(result.staged)


def print_rules_of(change: Change, replayer: Replayer | None = None, details: bool = True) -> None:
    if change.touches_rules:
        from refl.review.rule_lines import rule_lines

        for line in rule_lines(change, replayer):
            if details or line.tone != "detail":
                _print(line)


def print_rule(label: str, rule: Rule) -> None:
    from refl.enforce.describing import described
    from refl.review.rule_lines import RuleLine, details

    for line in (RuleLine(label, described(rule), "rule"), *details(rule)):
        _print(line)


def _print(line: RuleLine) -> None:
    text = f"{line.label}: {line.text}" if line.label else f"  {line.text}"
    if colour := _COLOURS.get(line.tone):
        say(f"  {text}", fg=colour)
    else:
        say(f"    {text}", dim=True)
