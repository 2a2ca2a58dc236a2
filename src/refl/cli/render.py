"""One change in full, with Rich. Everything is built as `Text`, so no markup is interpreted."""

from collections.abc import Iterator
from typing import TextIO

from rich.console import Console
from rich.text import Text

from refl.review.diff import DiffLine, diff_text, file_lines
from refl.store.change import Change, Evidence
from refl.text import one_line, visible

_STYLES = {"note": "magenta", "hunk": "cyan", "added": "green", "removed": "red"}
_LABEL_WIDTH = 11


def console(file: TextIO | None = None) -> Console:
    return Console(file=file, markup=False, highlight=False, emoji=False)


def print_change(out: Console, change: Change) -> None:
    """In a terminal as `review` shows it; in a pipe unwrapped, with a unified diff."""
    if out.is_terminal:
        out.print(Text("\n").join([title(change), *body(out, change)]), soft_wrap=True)
        return
    facts = "".join(f"{label:<{_LABEL_WIDTH}}{value.plain}\n" for label, value in _facts(change))
    out.file.write(f"{title(change).plain}\n{facts}\n{diff_text(change)}")


def title(change: Change) -> Text:
    if change.approval:
        state = f"rolled back by {change.reverted_by}" if change.reverted_by else "approved"
    else:
        state = "rejected" if change.rejection else "stale" if change.stale else "pending"
    return Text.assemble((change.id, "bold yellow"), f"  {visible(change.kind)}  ", (state, "dim"))


def body(out: Console, change: Change) -> list[Text]:
    """The provenance and the diff, as rows no wider than the terminal. Nothing is cut."""
    rows = []
    for label, value in _facts(change):
        for number, row in enumerate(_wrap(out, value, _LABEL_WIDTH)):
            rows.append(Text.assemble((f"{'' if number else label:<{_LABEL_WIDTH}}", "dim"), row))
    for file in change.files:
        verb = "new" if not file.before else "edit" if file.after else "delete"
        rows += [Text(), *_wrap(out, Text.assemble((f"{verb} ", "dim"), (file.path, "bold")), 0)]
        for line in file_lines(change, file.path):
            if line.kind != "hunk" or (file.before and file.after):
                rows += _diff_rows(out, line)
    return rows


def _diff_rows(out: Console, line: DiffLine) -> Iterator[Text]:
    style = _STYLES.get(line.kind, "")
    if line.kind in ("note", "hunk"):
        yield from _wrap(out, Text(line.text, style), 0)
        return
    # A continued row has its own mark, so padding cannot make it pass for another line.
    for number, row in enumerate(_wrap(out, Text(line.text[1:], style), 2)):
        yield Text.assemble(("↪ " if number else f"{line.text[0]} ", style), row)


def _wrap(out: Console, text: Text, taken: int) -> list[Text]:
    return list(text.wrap(out, max(out.width - taken, 10), overflow="fold", tab_size=4)) or [Text()]


def _facts(change: Change) -> Iterator[tuple[str, Text]]:
    def plain(text: str, style: str = "") -> Text:
        return Text(visible(one_line(text)), style)

    yield "Summary", plain(change.summary, "bold")
    for warning in change.warnings:
        yield "Warning", plain(warning, "yellow")
    if change.stale:
        yield (
            "Warning",
            plain(f"the files have changed since; run `refl refresh {change.id}`", "red"),
        )
    yield "Author", plain(", edited by ".join((change.author, *dict.fromkeys(change.edited_by))))
    yield "Evaluator", plain(describe_evaluator(change))
    if change.approval:
        time = change.approval.time[:16].replace("T", " ")
        yield "Reviewer", plain(f"{change.reviewer}, {time} UTC, via {change.approval.via}")
        yield "Commit", plain(change.commit or "not committed")
        yield "SHA-256", plain(change.sha256)
    optional = {
        "Session": change.session,
        "Undoes": ", ".join(change.reverts_all),
        "Built on": ", ".join(change.derived_from),
        "Rejected": change.rejection,
    }
    yield from ((label, plain(value)) for label, value in optional.items() if value)
    for each in change.evidence:
        if each.turn or each.quote != change.text:
            yield "Quote", plain(f"“{each.quote}”", "italic") + _source(each, change)


def _source(evidence: Evidence, change: Change) -> Text:
    session = evidence.session if evidence.session != change.session else None
    parts = [
        f"{name} {value}"
        for name, value in (("session", session), ("turn", evidence.turn))
        if value
    ]
    return Text(f" ({visible(', '.join(parts))})" if parts else "", "dim not italic")


def describe_evaluator(change: Change) -> str:
    evaluator = change.evaluator
    name = f" ({evaluator.name})" if evaluator.name else ""
    return f"{evaluator.kind}{name}" + (f": {evaluator.result}" if evaluator.result else "")
