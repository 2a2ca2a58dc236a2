"""The terminal's diff, with line numbers and the words that differ."""

import re
from collections.abc import Iterator
from typing import Any

from refl.propose.merge import hunks
from refl.review import facts
from refl.review.diff import DiffLine, file_lines, reading_order
from refl.store.change import Change, FileChange
from refl.store.files import EXECUTABLE

# More than a browser draws in a few seconds. The page then has no way to approve.
_MOST_LINES, _MOST_CHARACTERS = 20_000, 3_000_000
_MOST_WORDS = 2000  # of a line that is compared, which takes quadratic time at worst
_WORD = re.compile(r"[\u3000-\u9fff]|\w+|\s+|.")  # Chinese and Japanese have no spaces


def diff_of(change: Change) -> list[dict[str, Any]] | None:
    """Each file with all of its lines, or None if they are too many to show."""
    files, lines_left, characters_left = [], _MOST_LINES, _MOST_CHARACTERS
    for file in reading_order(change):
        lines = list(file_lines(change, file))
        lines_left -= len(lines)
        characters_left -= sum(len(line.text) for line in lines)
        if min(lines_left, characters_left) < 0:
            return None
        files.append(_file(change, file, lines))
    return files


def _file(change: Change, file: FileChange, lines: list[DiffLine]) -> dict[str, Any]:
    verb = "new" if not file.before else "edit" if file.after else "delete"
    traits = {
        "binary": any(line.kind == "note" and line.text.startswith("binary:") for line in lines),
        "executable": file.after and file.after.mode == EXECUTABLE,
    }
    numbers = {id(line): number for line, number in _numbered(lines)}
    return {
        "path": file.path,
        "verb": verb,
        "traits": [trait for trait, applies in traits.items() if applies],
        **{kind: sum(line.kind == kind for line in lines) for kind in ("added", "removed")},
        "lines": [
            {"kind": line.kind, "number": numbers.get(id(line)), "parts": _parts(line)}
            for line in facts.rules_folded(lines, change, "below")
            if line.kind != "hunk" or verb == "edit"
        ],
    }


def _numbered(lines: list[DiffLine]) -> Iterator[tuple[DiffLine, int]]:
    """A removed line has its number in the old file, and any other that in the new."""
    old = new = 0
    for line in lines:
        if line.kind == "hunk":
            old, new = map(int, re.findall(r"[-+](\d+)", line.text))
        elif line.kind != "note":
            yield line, old if line.kind == "removed" else new
            old, new = old + (line.kind != "added"), new + (line.kind != "removed")


def _parts(line: DiffLine) -> list[str]:
    """By turns, what its counterpart has too and what it has not."""
    if line.kind in ("note", "hunk"):
        return [line.text.strip()]
    text = line.text[1:]
    words, others = _WORD.findall(text), _WORD.findall((line.counterpart or " ")[1:])
    if not others or max(len(words), len(others)) > _MOST_WORDS:
        return [text]
    parts: list[str] = []
    position = 0
    for start, end, _ in (each for each in hunks(words, others) if each.end > each.start):
        same, different = "".join(words[position:start]), "".join(words[start:end])
        if parts and same.isspace():  # one phrase, and not two words
            parts[-1] += same + different
        else:
            parts += [same, different]
        position = end
    parts.append("".join(words[position:]))
    # Lines with little in common read better unmarked.
    return parts if sum(map(len, parts[::2])) > len(text) // 3 else [text]
