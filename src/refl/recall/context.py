"""The block of approved memory that goes into an agent's prompt."""

import re

from refl.recall.query import Hit

_OPEN, _CLOSE = "<refl-context>\nApproved memory and skills:\n", "</refl-context>"


def block(hits: list[Hit], budget: int) -> str:
    """As many whole entries as fit in `budget` tokens, best first. Empty if none does."""
    room, lines = budget - _tokens(_OPEN + _CLOSE), []
    for hit in hits:
        text = hit.text if hit.tier == "semantic" else "Skill " + hit.text.partition("\n")[0]
        line = f"- [{hit.id}] {text}".replace("\n", "\n  ") + "\n"
        line = re.sub(r"(?i)<(?=\W{0,8}refl)", "&lt;", line)  # stored text cannot close the block
        if _tokens(line) <= room:
            room -= _tokens(line)
            lines.append(line)
    return _OPEN + "".join(lines) + _CLOSE if lines else ""


def _tokens(text: str) -> int:
    """An estimate: English prose takes about four bytes a token, ids and code fewer."""
    return len(text.encode()) // 3 + 1
