"""A change as a few lines of the list. Everything is built as `Text`, so no markup is read."""

from typing import NamedTuple

from rich.cells import cell_len
from rich.text import Text

from refl.cli.printing.output import has_two_audiences
from refl.cli.screens.render import TONES
from refl.cli.screens.screen import console, shortened, wrap
from refl.review import glance
from refl.review.facts import is_verbatim, support_in_words, warnings_in_brief
from refl.review.replay import Replayer
from refl.review.rule_lines import rule_lines
from refl.store.change import Change
from refl.text import one_line, visible

GUTTER = 6  # the cursor and the mark
_TALLEST = 12
_LONGEST_TEXT = 1_500  # a longer one is cut unread, as wrapping is slow
_QUOTE_ROWS = 2
_CUT_TEXT_ROWS = 3


class Lines(NamedTuple):
    text: list[Text]
    notes: list[Text]
    needs_diff: str | None


def lines_of(change: Change, problem: str | None, room: int, replayer: Replayer | None) -> Lines:
    """At most `room` lines. If all that the change does needs more, it needs its diff."""
    room, reason = min(room, _TALLEST), glance.needs_diff(change)
    words = (change.text if change.kind == "memory" else None) or change.summary
    text = wrap(_plain(words), GUTTER)
    quote, facts = _quote(change), facts_of(change)
    notes = [wrap(note, GUTTER) for note in (*_rules(change, replayer), *_notes(change, problem))]
    if _fits_beside(text, facts) and len(text) <= _CUT_TEXT_ROWS:
        text, source = _beside(text, facts), quote
    elif quote and _fits_beside(quote, facts):
        source = _beside(quote, facts)
    else:
        source = quote + _beside([Text()], facts)
    is_cut = max(map(len, (words, change.supersedes or "", *change.warnings))) > _LONGEST_TEXT
    is_cut |= any(row.cell_len > console.width - GUTTER for row in text)  # a very narrow terminal
    if is_cut or len(text) + len(source) + sum(map(len, notes)) > room:
        reason = reason or "too long for the list"
    if not reason:
        return Lines(text, source + [row for note in notes for row in note], None)
    hint = wrap(Text(f"→ approve from its diff: {reason}", "magenta"), GUTTER)
    text = shortened(text, max(min(_CUT_TEXT_ROWS, room - len(hint)), 1))
    rest = source + [row for note in notes for row in shortened(note, 2)]
    return Lines(text, rest[: max(room - len(text) - len(hint), 0)] + hint, reason)


def facts_of(change: Change) -> Text:
    """For whom, where and how long it holds, and how often it was said."""
    often = support_in_words(change)
    terms = [Text(visible(term), "cyan") for term in glance.terms_of(change)]
    if change.store and has_two_audiences(change.store):
        terms.insert(0, Text(change.audience, "bold cyan"))
    support = Text(visible(often), "green" if change.support[1] > 1 else "dim")
    return Text(" · ", "not bold").join([*terms, support])


def _quote(change: Change) -> list[Text]:
    """The first one, unless it would only repeat the text."""
    if not change.evidence or is_verbatim(change.evidence[0], change):
        return []
    words = one_line(change.evidence[0].quote, _LONGEST_TEXT)
    if cell_len(f"“{words}”") > console.width - GUTTER:
        words = glance.abridged(words, change)
    return shortened(wrap(Text(f"“{visible(words)}”", "dim italic"), GUTTER), _QUOTE_ROWS)


def _fits_beside(rows: list[Text], facts: Text) -> bool:
    return rows[-1].cell_len + 3 + facts.cell_len <= console.width - GUTTER


def _beside(rows: list[Text], facts: Text) -> list[Text]:
    """The facts at the right edge of the last row, where those of all changes form a column."""
    gap = console.width - GUTTER - rows[-1].cell_len - facts.cell_len
    return rows[:-1] + wrap(Text.assemble(rows[-1], " " * gap, facts), GUTTER)


def _rules(change: Change, replayer: Replayer | None) -> list[Text]:
    """A rule's details run on in one paragraph. Only its diff lists the calls that it stops."""
    notes: list[Text] = []
    for label, text, tone in rule_lines(change, replayer):
        if tone == "detail" and notes[-1].style == "dim":
            notes[-1].append(visible(f" · {label}: {text}"))
        elif tone != "stop":
            notes.append(Text(visible(f"{label}: {text}"), TONES[tone] or "dim"))
    return notes


def _notes(change: Change, problem: str | None) -> list[Text]:
    notes = []
    replaced = change.supersedes
    if replaced and replaced != change.text:
        notes.append(Text.assemble("replaces: ", _plain(replaced), style="red"))
    for _, words, tone in warnings_in_brief(change):
        notes.append(_plain(f"! {one_line(words)}", "red" if tone == "blocking" else "yellow"))
    return notes + ([_plain(f"! {problem}", "yellow")] if problem else [])


def _plain(text: str, style: str = "") -> Text:
    return Text("\n".join(map(visible, text[:_LONGEST_TEXT].split("\n"))), style)
