"""A scan's report, for people."""

import shutil
import sys
import textwrap
from collections import Counter
from typing import TYPE_CHECKING

from refl.cli.output import paint, say
from refl.scan.rules import NOT_SCANNED
from refl.store.change import CAPABILITY
from refl.text import count, visible

if TYPE_CHECKING:
    from refl.scan.report import Judged, Report

_COLOURS = {"critical": "bright_red", "high": "red", "medium": "yellow", "low": "cyan"}
_MOST_ROWS = 20  # beyond this, what is mild is only counted


def print_table(report: "Report", everything: bool) -> None:
    rows = [
        each
        for each in report.findings
        if each.rule != NOT_SCANNED and (everything or each.blocks or not _is_capability(each))
    ]
    crowded = not everything and len(rows) > _MOST_ROWS
    folded = {x for x in rows if crowded and x.severity in ("info", "low") and not x.blocks}
    for each in [x for x in rows if x not in folded] + (report.ignored if everything else []):
        _print_finding(each)
    for rule, number in Counter(each.rule for each in rows if each in folded).most_common():
        say(f"{'':<10}{rule}: {count(number, 'mild finding')}; --all lists them", dim=True)
    if rows:
        print()
    if not everything:
        _print_capabilities(report)
    _print_dependencies(report, everything)
    for warning in report.warnings:
        say(f"! {warning}", fg="yellow")
    for reason in report.not_checked:
        say(f"Not checked: {reason}", fg="yellow")
    _print_verdict(report)


def _is_capability(finding: "Judged") -> bool:
    return finding.rule.startswith(CAPABILITY)


def _print_finding(finding: "Judged") -> None:
    mark = {"block": "  blocks", "ignore": f"  ignored: {finding.reason}"}.get(finding.action, "")
    print(
        paint(f"{finding.severity:<10}", fg=_COLOURS.get(finding.severity)),
        paint(finding.rule, bold=True),
        paint(f"  {finding.path}:{finding.line}"),
        paint(mark, fg="red" if finding.blocks else None),
        sep="",
    )
    width = max(shutil.get_terminal_size().columns - 10, 30) if sys.stdout.isatty() else 10_000
    for line in textwrap.wrap(visible(finding.message), width, break_on_hyphens=False):
        say(f"{'':<10}{line}")


def _print_capabilities(report: "Report") -> None:
    kinds: dict[str, set[str]] = {}
    for each in filter(_is_capability, report.findings):
        owner = report.root.name if each.skill == "." else each.skill or each.path
        kinds.setdefault(owner, set()).add(each.rule.removeprefix(CAPABILITY))
    if not kinds:
        return
    say("Capabilities", bold=True)
    if len(kinds) > _MOST_ROWS:
        totals = Counter(kind for each in kinds.values() for kind in sorted(each))
        for kind, number in totals.most_common():
            say(f"  {kind:<15}{count(number, 'skill')}")
    else:
        for owner, has in kinds.items():
            say(f"  {owner:<{max(map(len, kinds))}}  {', '.join(sorted(has))}")
    print()


def _print_dependencies(report: "Report", everything: bool) -> None:
    if report.content_only:
        say("Dependencies: left out (--content-only)")
    if not report.dependencies:
        return
    totals = Counter(each.status.replace("-", " ") for each in report.dependencies)
    say(f"Dependencies: {', '.join(f'{n} {status}' for status, n in sorted(totals.items()))}")
    listed = report.dependencies if everything or totals.total() <= _MOST_ROWS else []
    width = min(max((len(str(each)) for each in listed), default=0), 40)
    for each in listed:
        notes = (", inferred" if each.inferred else "") + (
            f", fixed in {each.fixed}" if each.fixed else ""
        )
        say(f"  {each!s:<{width}}  {each.status:<17}  {each.place}{notes}")
    if report.advisory_data:
        say(f"Advisories: {report.advisory_data}")


def _print_verdict(report: "Report") -> None:
    if report.policy_file:
        say(f"Policy: {report.policy_file}, which ignores {count(len(report.ignored), 'finding')}")
    blocking = sum(each.blocks for each in report.findings)
    warnings = sum(each.action == "warn" and not _is_capability(each) for each in report.findings)
    word, colour = {0: ("Passed", "green"), 1: ("Failed", "red"), 4: ("Incomplete", "yellow")}[
        report.exit_code
    ]
    say(
        f"{word}: {count(blocking, 'blocking finding')} and {count(warnings, 'warning')} "
        f"in {count(len(report.skills), 'skill')}, {count(report.files, 'file')}.",
        fg=colour,
    )
