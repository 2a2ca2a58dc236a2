"""Editing a sentence where it stands on the screen."""

import re
from collections.abc import Callable

from rich.text import Text

from refl.cli.screens import keys, screen
from refl.text import visible

_DELETES_UP_TO = {
    "backspace": "left",
    "delete": "right",
    "delete-word": "word-left",
    "delete-to-home": "home",
    "delete-to-end": "end",
}


class Line:
    def __init__(self, text: str) -> None:
        self.text, self._cursor = text, len(text)

    def edit(self, draw: Callable[[], list[Text]]) -> bool:
        """Take keys until Enter, which gives True, or Escape."""
        return screen.interact(draw, self._press, keys.read_typing)

    def rows(self, taken: int, most: int | None = None) -> list[Text]:
        """The text with its cursor; of more than `most` rows, those around the cursor."""
        head, tail = self.text[: self._cursor], self.text[self._cursor :]
        start = Text.assemble(visible(head), (visible(tail[:1]) or " ", "reverse"), style="bold")
        rows = screen.wrap(start + Text(visible(tail[1:])), taken)
        if most is None:
            return rows
        first = max(len(screen.wrap(start, taken)) + 1 - most, 0)
        return rows[min(first, len(rows) - 1) :][:most]

    def _press(self, key: str) -> bool | None:
        if key in ("escape", keys.CLOSED):
            return False
        if key == "enter":
            return True if self.text.strip() else None
        at = self._cursor
        if len(key) == 1 and key >= " ":
            self.text, self._cursor = self.text[:at] + key + self.text[at:], at + 1
        elif key in _DELETES_UP_TO:
            start, end = sorted((at, self._place(_DELETES_UP_TO[key])))
            self.text, self._cursor = self.text[:start] + self.text[end:], start
        else:
            self._cursor = self._place(key)
        return None

    def _place(self, key: str) -> int:
        """Where a key moves the cursor to."""
        at = self._cursor
        return {
            "left": max(at - 1, 0),
            "right": min(at + 1, len(self.text)),
            "word-left": self.text[:at].rstrip().rfind(" ") + 1,
            "word-right": len(self.text) - len(re.sub(r"\A\s*\S*", "", self.text[at:])),
            "home": 0,
            "end": len(self.text),
        }.get(key, at)


def footer(on_enter: str) -> list[Text]:
    labels = {"enter": on_enter, "esc": "cancel", "ctrl-w": "delete word", "ctrl-u": "clear"}
    return screen.footer(Text(), screen.key_labels(labels))
