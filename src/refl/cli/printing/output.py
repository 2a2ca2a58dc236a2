"""Plain output: JSON, messages and one-line listings. Rich is too slow to load for these."""

import json
import os
import re
import shutil
import sys
import unicodedata
from datetime import date
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

import typer

from refl.errors import ReflError
from refl.store.layout import is_personal
from refl.store.project import belongs_to_project
from refl.text import age, count, one_line, visible

if TYPE_CHECKING:
    from refl.propose.staging import Skipped, Staging
    from refl.review.replay import Replayer
    from refl.store.change import Change

_MOST_REPEATS = 8
_LAST_LINES = 12


def interactive() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stdout.isatty()


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2, default=_as_json))


def _as_json(value: Any) -> Any:
    return value.isoformat() if isinstance(value, date) else value.to_json()  # YAML gives dates


def say(text: str, **style: Any) -> None:
    for line in _for_stream(text, sys.stdout).split("\n"):
        print(paint(line, **style))


def wrapped(text: str, width: int) -> str:
    """Broken between words, but never inside a path or a `command`, so that both can be copied."""
    indent = text[: len(text) - len(text.lstrip())]
    lines = [indent]
    for gap, word in re.findall(r"( *)((?:`[^`]*`|[^ ])+)", text.lstrip()):
        if lines[-1].strip() and len(lines[-1] + gap + word) > width:
            lines.append(indent + word)
        else:
            lines[-1] += gap + word
    return "\n".join(lines)


def _for_stream(text: str, stream: TextIO) -> str:
    """A pipe gets one line, whatever the text holds."""
    text = visible(text)
    return wrapped(text, shutil.get_terminal_size().columns) if stream.isatty() else text


def paint(text: str, **style: Any) -> str:
    """Untrusted text made safe to print, coloured if it goes to a terminal."""
    colour = style and sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    return typer.style(visible(text), **style) if colour else visible(text)


def complain(error: ReflError | str) -> None:
    sys.stdout.flush()
    print(_for_stream(f"refl: {error}", sys.stderr), file=sys.stderr)


def fitted(text: str, taken: int) -> str:
    """Text on one line, cut to the rest of a terminal's width. Pipes get all of it."""
    if not sys.stdout.isatty():
        return visible(one_line(text))
    return cut(text, max(shutil.get_terminal_size().columns - taken, 20))


def cut(text: str, room: int) -> str:
    """Text on one line of at most `room` columns, safe to print."""
    text, used = visible(one_line(text)), 0
    for index, char in enumerate(text):
        used += 2 if unicodedata.east_asian_width(char) in "WF" else 1
        if used >= room and index < len(text) - 1:
            return text[:index].rstrip() + "…"
    return text


def print_last_lines(output: str) -> None:
    for line in output.splitlines()[-_LAST_LINES:]:
        say(f"    {line.expandtabs(4)}", dim=True)


def print_how_many_more(total: int, shown: int) -> None:
    if total > shown:
        say(f"  and {total - shown} more, which --json lists")


def print_changes(changes: list["Change"]) -> None:
    """A line for each change, with a pending one's warnings below it."""
    for change in changes:
        time = change.approval.time if change.approval else change.created
        print_row(change.id, f"{change.kind:<8} {age(time):>4}", change, change.summary)
        for warning in () if change.approval else change.warnings:
            say(f"  ! {warning}", fg="yellow")


def print_row(id: str, facts: str, change: "Change", text: str) -> None:
    """One line of a listing, with the state of the change before the text."""
    state = "[stale] " if change.stale else "[undone] " if change.reverted_by else ""
    colour = "red" if state else "cyan"
    if change.store and has_two_audiences(change.store):
        state += f"[{change.audience}] "
    if not change.approval:
        from refl.review.glance import user_of  # only listings of pending changes need it

        if user := user_of(change):
            state += f"[for {one_line(user, 40)}] "
        if (sessions := change.support[0]) > 1:
            state += f"[{sessions} sessions] "
        if change.evaluation:
            state += f"[eval: {change.evaluation.result}] "
        if change.entry and change.entry.expires:
            state += f"[until {change.entry.expires}] "
    text = paint(state, fg=colour) + fitted(text, len(id + facts + state) + 4)
    print(paint(id, fg="yellow"), paint(facts, dim=True), text, sep="  ")


@cache
def has_two_audiences(store: Path) -> bool:
    """In a store that stands alone, nobody needs to be told on each line."""
    return is_personal(store) or belongs_to_project(store)


def print_in_full(change: "Change", replayer: "Replayer | None" = None) -> None:
    from refl.cli.screens.render import print_change  # loads Rich

    print_change(change, replayer)


def print_skipped(skipped: list["Skipped"]) -> None:
    repeats = [each for each in skipped if each.id]
    hidden = repeats[_MOST_REPEATS:]
    for each in [each for each in skipped if not each.id] + repeats[:_MOST_REPEATS]:
        verb = "Refused" if each.refused else "Skipped"
        say(f"{verb}: {one_line(each.reason)}", dim=not each.refused)
    if hidden:
        say(f"Skipped: {len(hidden)} more that the store has seen; --json lists them.", dim=True)


def print_staging(result: "Staging", as_json: bool, *, repeat_warnings: bool = True) -> None:
    if as_json:
        print_json(result)
        for change in result.staged if repeat_warnings else ():
            for warning in change.warnings:
                complain(f"{change.id}: {warning}")
        return
    print_changes(result.staged)
    print_skipped(result.skipped)
    print_staged_total(result.staged)


def print_staged_total(staged: list["Change"]) -> None:
    say(
        f"Staged {count(len(staged), 'change')}. Next: refl review" if staged else "Nothing staged."
    )
