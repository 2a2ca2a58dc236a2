"""The queue as a list under its subjects, in which rows are marked."""

from collections import Counter

from rich.text import Text

from refl.cli.screens import line_editor, screen
from refl.cli.screens.list_rows import GUTTER, Lines, lines_of
from refl.cli.screens.queue import ReviewQueue, Row
from refl.cli.screens.screen import console
from refl.text import count, visible

_KEYS = {"space": "mark", "m": "mark group", "*": "mark all", "enter": "diff"}
_SHORT_KEYS = {"space": "mark", "m": "group", "*": "all", "enter": "diff"}


class ListView:
    def __init__(self, queue: ReviewQueue) -> None:
        self._queue = queue
        self._first = queue.current  # the row at the top
        self._editing: line_editor.Line | None = None
        self._room = 1
        self._lines: dict[Row, Lines] = {}

    def ask(self) -> str:
        """Move and mark until a key asks for an action."""
        return screen.interact(self._draw, self._press)

    def edit(self, line: line_editor.Line) -> bool:
        self._editing = line
        try:
            return line.edit(self._draw)
        finally:
            self._editing = None

    def _scroll_to(self, row: Row) -> None:
        self._first = self._queue.current = row

    def _actions(self) -> list[str]:
        queue = self._queue
        last = ["undo", "quit"] if queue.decisions else ["quit"]
        if not queue.waiting():
            return last
        many = f" {len(queue.marked())}" if queue.marked() else ""
        edits = queue.current.ways_to_edit() + queue.ways_to_move(queue.current)
        return [f"approve{many}", f"reject{many}", *edits, f"skip{many}", *last]

    def _press(self, key: str) -> str | None:
        queue, rows = self._queue, self._queue.waiting()
        if action := next((each for each in self._actions() if each[0] == key), None):
            return action.rstrip(" 0123456789")
        if not rows:
            return "quit" if key in ("enter", "escape") else None
        if key in ("enter", "right", "d"):
            return "diff"
        if key in ("space", "x"):
            _toggle([queue.current])
            key = "down"
        elif key == "m":
            _toggle([row for row in rows if row.heading == queue.current.heading])
        elif key == "*":
            _toggle(rows)
        elif key == "v" and (unseen := queue.unseen()):
            self._scroll_to(unseen[0])
            queue.message = Text()
        elif key == "escape":
            for row in rows:
                row.is_marked = False
        self._move(key, rows)
        return None

    def _move(self, key: str, rows: list[Row]) -> None:
        at, last = rows.index(self._queue.current), len(rows) - 1
        if key == "page-down":
            window = self._window(rows)
            self._scroll_to(rows[min(rows.index(window[-1]) + 1, last)])
        elif key == "page-up":
            above = max(rows.index(self._window(rows)[0]) - 1, 0)
            self._scroll_to(rows[self._start_of_page(rows, above)])
        else:
            starts = [n for n in range(1, last + 1) if rows[n].heading != rows[n - 1].heading]
            place = {
                "up": max(at - 1, 0),
                "down": min(at + 1, last),
                "home": 0,
                "end": last,
                "n": min((start for start in starts if start > at), default=at),
                "p": max((start for start in starts if start < at), default=0),
            }.get(key, at)
            self._queue.current = rows[place]

    def _draw(self) -> list[Text]:
        """Only rows that come on screen are scanned, and what the scan finds can move them."""
        while True:
            rows, footer = self._queue.waiting(), self._footer()
            self._room, self._lines = screen.room(footer), {}
            window = self._window(rows) if rows else []
            unchecked = [row for row in window if not row.is_checked]
            if not unchecked:
                break
            for row in unchecked:
                self._queue.check(row)
        for row in () if self._editing else window:
            row.shown, row.needs_diff = row.change, self._lines_of(row).needs_diff
        above = rows.index(window[0]) if window else 0
        below = len(rows) - above - len(window)
        return screen.framed(
            self._title(),
            self._body(window, Counter(row.heading for row in rows)),
            footer,
            f"↑ {above} more" if above else "",
            f"↓ {below} more: arrows, f next page" if below else "",
        )

    def _window(self, rows: list[Row]) -> list[Row]:
        """The rows that fit whole. The current one is among them, and no room is left idle."""
        everything, at = self._queue.rows, rows.index(self._queue.current)
        first = sum(not row.outcome for row in everything[: everything.index(self._first)])
        first = min(first, at, self._start_of_page(rows, len(rows) - 1))
        first = max(first, self._start_of_page(rows, at))
        end = at + 1
        while end < len(rows) and self._height(rows[first : end + 1]) <= self._room:
            end += 1
        self._first = rows[first]
        return rows[first:end]

    def _start_of_page(self, rows: list[Row], last: int) -> int:
        first = last
        while first and self._height(rows[first - 1 : last + 1]) <= self._room:
            first -= 1
        return first

    def _height(self, rows: list[Row]) -> int:
        headings = len({row.heading for row in rows if row.heading})
        lines = sum(len(each.text) + len(each.notes) for each in map(self._lines_of, rows))
        return lines + max(2 * headings - 1, 0)

    def _lines_of(self, row: Row) -> Lines:
        if row not in self._lines:
            room = self._room - 1 if row.heading else self._room
            replayer = self._queue.replayer if row.is_checked else None  # only for those on screen
            lines = lines_of(row.change, row.problem, room, replayer)
            if self._editing and row is self._queue.current:
                field = self._editing.rows(GUTTER, room)
                lines = lines._replace(text=field, notes=lines.notes[: room - len(field)])
            self._lines[row] = lines
        return self._lines[row]

    def _body(self, window: list[Row], sizes: Counter[str]) -> list[Text]:
        body: list[Text] = []
        heading = ""
        for row in window:
            if row.heading != heading:
                heading = row.heading
                name = Text.assemble(
                    (visible(heading), "bold yellow"), (f"  {sizes[heading]}", "dim")
                )
                body += [Text(), name] if body else [name]
            lines, is_current = self._lines_of(row), row is self._queue.current
            for number, line in enumerate(lines.text + lines.notes):
                mark = ("[x] ", "bold green") if row.is_marked else ("[ ] ", "dim")
                cursor = ("  " if not is_current else "│ " if number else "> ", "bold cyan")
                style = "bold" if is_current and number < len(lines.text) else ""
                words = Text.assemble(line, style=style)
                body.append(Text.assemble(cursor, "    " if number else mark, words))
        return body[: self._room]

    def _title(self) -> Text:
        marked = self._queue.marked()
        name = Text(f"{count(len(self._queue.waiting()), 'change')} to review", "bold")
        if marked:
            name = Text(f"{len(marked)} marked", "bold green")
        if unseen := self._queue.unseen():
            name += Text(f", {len(unseen)} unseen: v views them", "yellow")
        position = self._queue.position() if self._queue.waiting() and not marked else ""
        return screen.title(name, position)

    def _footer(self) -> list[Text]:
        if self._editing:
            return line_editor.footer("save")
        keys = _KEYS if console.width >= 60 else _SHORT_KEYS
        labels = screen.key_labels(keys) if self._queue.waiting() else []
        return screen.footer(self._queue.message, labels, map(screen.action_label, self._actions()))


def _toggle(rows: list[Row]) -> None:
    is_marked = not all(row.is_marked for row in rows)
    for row in rows:
        row.is_marked = is_marked
