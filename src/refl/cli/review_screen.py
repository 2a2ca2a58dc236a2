"""One screen of a review: a title, the change, a message and the keys."""

from rich.console import Console
from rich.control import Control
from rich.text import Text

from refl.cli import keys, render
from refl.store.change import Change
from refl.text import count


def ask(out: Console, change: Change, position: str, message: Text, actions: list[str]) -> str:
    """Show a change until one of the actions is chosen by its first letter."""
    by_key = {action[0]: action for action in actions}
    width, top = 0, 0
    with keys.single_keys():
        while True:
            if width != out.width:
                width, body = out.width, render.body(out, change)
            title = render.title(change)
            title.append(position.rjust(width - title.cell_len), "bold")
            footer = [*message.wrap(out, width, overflow="fold"), _key_bar(actions)]
            room = max(out.height - len(footer) - 3, 1)
            top = max(min(top, len(body.rows) - room), 0)
            _paint(out, [title, *_window(body, top, room, width), *footer])
            for key in keys.read_keys():
                if key in by_key:
                    return by_key[key]
                top = _scrolled(body, top, room, key)


def _window(body: render.Body, top: int, room: int, width: int) -> list[Text]:
    shown = body.rows[top : top + room]
    below = len(body.rows) - top - len(shown)
    how = "space, arrows" + (", n next file" if len(body.file_starts) > 1 else "")
    return [
        _rule(width, f"↑ {count(top, 'line')} above" if top else ""),
        *shown,
        *[Text()] * (room - len(shown)),
        _rule(width, f"↓ {count(below, 'more line')}: {how}" if below else ""),
    ]


def _scrolled(body: render.Body, top: int, room: int, key: str) -> int:
    return {
        "up": top - 1,
        "down": top + 1,
        "page-up": top - room,
        "page-down": top + room,
        "top": 0,
        "bottom": len(body.rows),
        "n": min((start for start in body.file_starts if start > top), default=top),
        "p": max((start for start in body.file_starts if start < top), default=0),
    }.get(key, top)


def _rule(width: int, label: str) -> Text:
    label = f" {label} " if label else ""
    return Text.assemble(
        ("─" * (width - len(label) - 2), "dim"), (label, "bold cyan"), ("──", "dim")
    )


def _key_bar(actions: list[str]) -> Text:
    parts = (Text.assemble((f"[{action[0]}]", "bold cyan"), action[1:]) for action in actions)
    return Text("  ").join(parts)


def _paint(out: Console, rows: list[Text]) -> None:
    """Overwrite the screen in one write. Clearing it first would flicker."""
    with out:
        out.control(Control.home())
        for number, row in enumerate(rows[: out.height]):
            line = row.copy()
            line.truncate(out.width, pad=True)
            out.print(
                line, end="\n" if number < min(len(rows), out.height) - 1 else "", soft_wrap=True
            )
