"""Plain output: JSON, messages and one-line listings. Rich is too slow to load for these."""

import json
import os
import re
import shutil
import sys
import unicodedata
from datetime import date
from typing import TYPE_CHECKING, Any, TextIO

import typer

from refl.errors import ReflError
from refl.text import age, count, one_line, visible

if TYPE_CHECKING:
    from refl.propose.staging import Skipped, Staging
    from refl.propose.suggestions import Suggestion
    from refl.store.change import Change

_MOST_REPEATS = 8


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
    text = visible(one_line(text))
    if not sys.stdout.isatty():
        return text
    room = max(shutil.get_terminal_size().columns - taken, 20)
    used = 0
    for index, char in enumerate(text):
        used += 2 if unicodedata.east_asian_width(char) in "WF" else 1
        if used >= room and index < len(text) - 1:
            return text[:index].rstrip() + "…"
    return text


def print_changes(changes: list["Change"]) -> None:
    """A line for each change, with a pending one's warnings below it."""
    for change in changes:
        time = change.approval.time if change.approval else change.created
        state = "[stale] " if change.stale else "[undone] " if change.reverted_by else ""
        if not change.approval and (sessions := change.support[0]) > 1:
            state += f"[{sessions} sessions] "
        if not change.approval and change.evaluation:
            state += f"[eval: {change.evaluation.result}] "
        if not change.approval and change.entry and change.entry.expires:
            state += f"[until {change.entry.expires}] "
        facts = f"{change.kind:<8} {age(time):>4}"
        summary = fitted(change.summary, len(change.id + facts + state) + 4)
        marks = (
            paint(change.id, fg="yellow"),
            paint(facts, dim=True),
            paint(state, fg="red" if change.stale or change.reverted_by else "cyan"),
        )
        print(f"{marks[0]}  {marks[1]}  {marks[2]}{summary}")
        for warning in () if change.approval else change.warnings:
            say(f"  ! {warning}", fg="yellow")


def print_suggestions(suggestions: list["Suggestion"]) -> None:
    for each in suggestions:
        sessions, entry = each.draft.support[0], each.draft.entry
        state = f"[{sessions} sessions] " if sessions > 1 else ""
        state += f"[until {entry.expires}] " if entry and entry.expires else ""
        score = f"{each.score:.2f}"
        text = fitted(each.text, len(each.id + score + state) + 4)
        marks = paint(each.id, fg="yellow"), paint(score, dim=True), paint(state, fg="cyan")
        print(f"{marks[0]}  {marks[1]}  {marks[2]}{text}")


def print_skipped(skipped: list["Skipped"]) -> None:
    repeats = [each for each in skipped if each.id]
    hidden = repeats[_MOST_REPEATS:]
    for each in [each for each in skipped if not each.id] + repeats[:_MOST_REPEATS]:
        say(
            f"{'Refused' if each.refused else 'Skipped'}: {one_line(each.reason)}",
            dim=not each.refused,
        )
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
    if result.staged:
        say(f"Staged {count(len(result.staged), 'change')}. Next: refl review")
    else:
        say("Nothing staged.")
