"""One change in full, with Rich. Everything is built as `Text`, so no markup is interpreted."""

from collections.abc import Iterator
from os.path import commonpath
from typing import TYPE_CHECKING, NamedTuple

from rich.text import Text

from refl.cli.printing.output import has_two_audiences
from refl.cli.screens.screen import console, wrap
from refl.propose.merge import common_ends
from refl.review import facts
from refl.review.diff import DiffLine, diff_text, file_lines, reading_order
from refl.review.facts import MOST_LISTED, Fact
from refl.store.change import Change, Evidence
from refl.text import count, one_line, visible

if TYPE_CHECKING:
    from refl.review.replay import Replayer

TONES = {"rule": "cyan", "loss": "red", "detail": "", "stop": "dim"}
_STYLES = {"note": "magenta", "hunk": "cyan", "added": "green", "removed": "red"}
_FACT_STYLES = {"": "", "warning": "yellow", "bad": "red", "blocking": "bold red"}
LABEL_WIDTH = 11


class Body(NamedTuple):
    rows: list[Text]
    file_starts: list[int]


def print_change(change: Change, replayer: "Replayer | None" = None) -> None:
    """In a terminal as `review` shows it; in a pipe unwrapped, with a unified diff."""
    if console.is_terminal:
        console.print(
            Text("\n").join([title(change), *body(change, replayer).rows]), soft_wrap=True
        )
        return
    head = "".join(
        f"{label:<{LABEL_WIDTH}}{value.plain}\n" for label, value in _facts(change, replayer)
    )
    print(f"{title(change).plain}\n{head}\n{diff_text(change)}", end="")


def title(change: Change) -> Text:
    state = facts.state_of(change)
    return Text.assemble((change.id, "bold yellow"), f"  {visible(change.kind)}  ", (state, "dim"))


def body(change: Change, replayer: "Replayer | None" = None, folds_rules: bool = False) -> Body:
    """The provenance and the diff, as rows no wider than the terminal. Nothing is cut.

    A new memory's rules may be given in words alone, so that its text stays on the first screen.
    """
    files = reading_order(change)
    diffs = {file.path: list(file_lines(change, file)) for file in files}
    rows, starts = [], []
    for label, value in (*_facts(change, replayer), *_file_list(diffs)):
        rows += field(label, value)
    for file in files:
        verb = "new" if not file.before else "edit" if file.after else "delete"
        starts.append(len(rows) + 1)
        rows += [Text(), *wrap(Text.assemble((f"{verb} ", "dim"), (file.path, "bold")), 0)]
        lines = [line for line in diffs[file.path] if line.kind != "hunk" or verb == "edit"]
        for line in facts.rules_folded(lines, change) if folds_rules else lines:
            rows += _diff_rows(line)
    return Body(rows, starts)


def field(label: str, value: Text) -> list[Text]:
    return labelled(label, wrap(value, LABEL_WIDTH))


def labelled(label: str, rows: list[Text]) -> list[Text]:
    return [
        Text.assemble((f"{'' if number else label:<{LABEL_WIDTH}}", "dim"), row)
        for number, row in enumerate(rows)
    ]


def plain(text: str, style: str = "") -> Text:
    return Text(visible(one_line(text)), style)


def _diff_rows(line: DiffLine) -> Iterator[Text]:
    style = _STYLES.get(line.kind, "")
    if line.kind in ("note", "hunk"):
        yield from wrap(Text(line.text, style), 0)
        return
    text = Text(line.text[1:], style)
    if line.counterpart:
        _mark_difference(text, line.counterpart[1:])
    # A continued row has its own mark, so padding cannot make it pass for another line.
    for number, row in enumerate(wrap(text, 2)):
        yield Text.assemble(("↪ " if number else f"{line.text[0]} ", style), row)


def _mark_difference(text: Text, other: str) -> None:
    head, tail = common_ends(text.plain, other)
    if head + tail > len(text) // 3:  # lines with little in common read better unmarked
        text.stylize("reverse", head, len(text) - tail)


def _file_list(diffs: dict[str, list[DiffLine]]) -> Iterator[tuple[str, Text]]:
    if len(diffs) < 2:
        return
    folder = commonpath(list(diffs))
    for number, (path, lines) in enumerate(list(diffs.items())[:MOST_LISTED]):
        row = Text(path.removeprefix(f"{folder}/"))
        for kind, sign in (("added", "+"), ("removed", "-")):
            if total := sum(line.kind == kind for line in lines):
                row.append(f" {sign}{total}", _STYLES[kind])
        yield "" if number else "Files", row
    if len(diffs) > MOST_LISTED:
        yield "", Text(f"and {count(len(diffs) - MOST_LISTED, 'more file')}")


def rules_of(change: Change, replayer: "Replayer | None" = None) -> Iterator[tuple[str, Text]]:
    if not change.touches_rules:
        return
    from refl.review.rule_lines import rule_lines

    for label, text, tone in rule_lines(change, replayer):
        if tone == "detail" or label == "was":
            label, text = "", f"{label}: {text}"
        yield (
            label.capitalize(),
            Text(visible(f"  {text}" if tone == "stop" else text), TONES[tone]),
        )


def _facts(change: Change, replayer: "Replayer | None") -> Iterator[tuple[str, Text]]:
    yield "Summary", plain(change.summary, "bold")
    yield from map(_styled, facts.upstream(change))
    yield from rules_of(change, replayer)
    yield from map(_styled, facts.warnings(change))
    if change.store and has_two_audiences(change.store):
        yield "Audience", plain(f"{change.audience}, in {change.store}")
    yield from map(_styled, facts.provenance(change))
    for each in change.evidence[:MOST_LISTED]:
        if each.turn or each.quote != change.text:
            yield "Quote", plain(f"“{each.quote}”", "italic") + _source(each, change)
    if hidden := len(change.evidence[MOST_LISTED:]):
        yield "", Text(f"and {count(hidden, 'more quote')}; --json has them all", "dim")


def _styled(fact: Fact) -> tuple[str, Text]:
    return fact.label, plain(fact.text, _FACT_STYLES[fact.tone])


def _source(evidence: Evidence, change: Change) -> Text:
    session = evidence.session if evidence.session != change.session else None
    place = ", ".join(filter(None, (session, evidence.turn)))
    return Text(f" ({visible(place)})" if place else "", "dim not italic")
