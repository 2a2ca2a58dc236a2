"""One thing in full on a screen that scrolls: a change's diff, or a suggestion."""

from collections.abc import Callable
from functools import cache

from rich.text import Text

from refl.cli.screens import line_editor, render, screen
from refl.cli.screens.screen import console
from refl.text import count

BACK = "list"  # also on Escape and the left arrow


class Page:
    def __init__(self, name: Text, position: str, body: Callable[[], render.Body]) -> None:
        self._name, self._position = name, position
        self._body_at = cache(lambda _width: body())
        self._top = 0
        self.room = 0  # the rows that the body had when it was last drawn

    def ask(self, message: Text, actions: list[str]) -> str:
        """Show the body until one of the actions is chosen by its first letter."""
        by_key = {action[0]: action for action in actions}
        if BACK in actions:
            by_key |= {"escape": BACK, "left": BACK}

        def draw() -> list[Text]:
            footer = screen.footer(message, map(screen.action_label, actions))
            return self._draw(self._body.rows, footer)

        def press(key: str) -> str | None:
            self._scroll(key)
            return by_key.get(key)

        return screen.interact(draw, press)

    def edit(self, line: line_editor.Line, on_enter: str, rest: Callable[[], list[Text]]) -> bool:
        """Edit a memory's text at the top of the page, above the `rest` of it."""

        def draw() -> list[Text]:
            footer = line_editor.footer(on_enter)
            field = line.rows(render.LABEL_WIDTH, screen.room(footer))
            return self._draw(render.labelled("Memory", field) + rest(), footer, scrolls=False)

        self._top = 0
        return line.edit(draw)

    @property
    def _body(self) -> render.Body:
        return self._body_at(console.width)

    def _draw(self, rows: list[Text], footer: list[Text], scrolls: bool = True) -> list[Text]:
        self.room = screen.room(footer)
        top = self._top = max(min(self._top, len(rows) - self.room), 0)
        shown = rows[top : top + self.room]
        rest = len(rows) - top - len(shown)
        below = f"↓ {count(rest, 'more line')}" if rest else ""
        how = ": space, arrows" + (", n next file" if len(self._body.file_starts) > 1 else "")
        if below and scrolls and len(below + how) + 4 <= console.width:
            below += how
        above = f"↑ {count(top, 'line')} above" if top else ""
        title = screen.title(self._name, self._position)
        return screen.framed(title, shown, footer, above, below)

    def _scroll(self, key: str) -> None:
        top, starts = self._top, self._body.file_starts
        self._top = {
            "up": top - 1,
            **dict.fromkeys(("down", "enter"), top + 1),
            "page-up": top - self.room,
            **dict.fromkeys(("page-down", "space"), top + self.room),
            "home": 0,
            "end": len(self._body.rows),
            "n": min((start for start in starts if start > top), default=top),
            "p": max((start for start in starts if start < top), default=0),
        }.get(key, top)
