"""The parts of a full screen: a title, a window between two rules, a message and the keys."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from rich.console import Console
from rich.control import Control
from rich.text import Text

from refl.cli.screens import keys

Result = TypeVar("Result")
console = Console(markup=False, highlight=False, emoji=False)


def interact(
    draw: Callable[[], list[Text]],
    press: Callable[[str], Result | None],
    read: Callable[[], list[str]] = keys.read_keys,
) -> Result:
    """Draw and pass keys on until one has a result. None pressed before the first paint counts."""
    rows = draw()
    with keys.single_keys():
        while True:
            paint(rows)
            for key in read():
                if (result := press(key)) is not None:
                    return result
            rows = draw()


def paint(rows: list[Text]) -> None:
    """Overwrite the screen in one write. Clearing it first would flicker."""
    width, height = console.size
    lines = [row.copy() for row in rows[:height]] + [Text() for _ in range(height - len(rows))]
    for line in lines:
        line.truncate(width, pad=True)
    with console:
        console.control(Control.home())
        console.print(Text("\n").join(lines), end="", soft_wrap=True)


@contextmanager
def left() -> Iterator[None]:
    """Give the terminal back, for an editor or a question."""
    console.set_alt_screen(False)
    console.show_cursor(True)
    try:
        yield
    finally:
        console.set_alt_screen(True)
        console.show_cursor(False)


def room(footer: list[Text]) -> int:
    """How many rows the window has."""
    return max(console.height - len(footer) - 3, 1)


def framed(
    title: Text, window: list[Text], footer: list[Text], above: str, below: str
) -> list[Text]:
    blank = [Text()] * (room(footer) - len(window))
    return [title, _rule(above), *window, *blank, _rule(below), *footer]


def title(name: Text, position: str) -> Text:
    name = name.copy()
    name.truncate(max(console.width - len(position) - 1, 0), overflow="ellipsis", pad=True)
    return Text.assemble(name, " ", (position, "bold"))


def footer(message: Text, *bars: Iterable[Text]) -> list[Text]:
    """The message, then each bar of keys on as many rows as it needs."""
    rows = shortened(wrap(message, 0), max(console.height // 4, 1))
    for bar in filter(None, bars):
        rows.append(Text())
        for label in bar:
            if rows[-1] and len(rows[-1]) + 2 + len(label) > console.width:
                rows.append(Text())
            rows[-1] = Text("  " if rows[-1] else "").join([rows[-1], label])
    return rows


def action_label(action: str) -> Text:
    return Text.assemble((f"[{action[0]}]", "bold cyan"), action[1:])


def key_labels(labels: dict[str, str]) -> list[Text]:
    return [Text.assemble((key, "bold cyan"), f" {does}") for key, does in labels.items()]


def wrap(text: Text, taken: int) -> list[Text]:
    """Rows that fit beside `taken` columns. Nothing is cut."""
    width = max(console.width - taken, 10)
    if len(text) <= width and text.plain.isascii() and text.plain.isprintable():
        return [text]  # most rows, and wrapping thousands of them is slow
    return list(text.wrap(console, width, overflow="fold", tab_size=4)) or [Text()]


def shortened(rows: list[Text], most: int) -> list[Text]:
    if len(rows) <= most:
        return rows
    last = rows[most - 1].copy()
    last.rstrip()
    last.right_crop(1)
    last.append("…")
    return [*rows[: most - 1], last]


def _rule(label: str) -> Text:
    label = f" {label} " if label else ""
    return Text.assemble(
        ("─" * (console.width - len(label) - 2), "dim"), (label, "bold cyan"), ("──", "dim")
    )
