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
                width, rows = out.width, render.body(out, change)
            notes = list(message.wrap(out, width, overflow="fold"))
            room = max(out.height - len(notes) - 4, 1)
            top = max(min(top, len(rows) - room), 0)
            shown = rows[top : top + room]
            title = render.title(change)
            title.append(position.rjust(width - title.cell_len), "bold")
            below = len(rows) - top - len(shown)
            screen = [title, _rule(width, f"↑ {count(top, 'line')} above" if top else "")]
            screen += shown + [Text()] * (room - len(shown))
            screen.append(
                _rule(width, f"↓ {count(below, 'more line')}: space, arrows" if below else "")
            )
            _paint(out, [*screen, *notes, _key_bar(actions)])
            moves = {"up": -1, "down": 1, "page-up": -room, "page-down": room}
            moves |= {"top": -len(rows), "bottom": len(rows)}
            for key in keys.read_keys():
                if key in by_key:
                    return by_key[key]
                top += moves.get(key, 0)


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
