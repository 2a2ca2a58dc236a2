"""What a reviewer could miss in a diff, and should look at twice. The scan adds its own."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from refl.propose.personal import is_about_a_person
from refl.secrets import locate, redaction
from refl.store import project
from refl.store.change import Change, FileChange
from refl.store.files import EXECUTABLE, PLAIN, Content
from refl.text import as_text, split_frontmatter

_CONFLICT_MARKER = re.compile(r"^(?:<{7}|>{7}) ", re.M)
_MENTIONS_SECRET = re.compile(r"(?i)pass|secret|token|key")


def cautions(change: Change, file: FileChange, large_percent: int) -> Iterator[str]:
    path, old, new = file.path, change.content(file.before), change.content(file.after)
    if file.found not in (file.before, file.after):
        yield f"{path}: overwrites the hand-edited file on disk"
    if old and change.kind not in ("forget", "rollback"):
        was = _body_lines(old)
        lost, total = (was - _body_lines(new)).total(), was.total()
        if not new:
            yield f"{path}: removes the whole file"
        elif lost >= 3 and 100 * lost >= total * large_percent:
            yield f"{path}: large removal, {lost} of {total} lines"
    if not new:
        return
    if old and (old.mode, new.mode) == (PLAIN, EXECUTABLE):
        yield f"{path}: becomes executable"
    if (change.replaces or change.reverts) and path.endswith(".md"):  # it may come from a merge
        was = _body_lines(old)
        if doubled := [
            x for x in _body_lines(new) - was if x in was and re.search(r"\w", x) and "```" not in x
        ]:
            yield f"{path}: repeats a line that is already there: {doubled[0][:60]}"
    found: dict[str, int] = {}
    for number, line in _new_lines(old, new):
        if note := _odd(line):
            found.setdefault(note, number)
    yield from (f"{path}:{number}: {note}" for note, number in found.items())


def audience_cautions(root: Path, change: Change) -> Iterator[str]:
    """`remember` and a host's own writes go to a project's store, whatever they say."""
    entry = change.entry if change.kind == "memory" and not change.files[0].before else None
    if entry and not entry.user and is_about_a_person(entry) and project.belongs_to_project(root):
        yield "may be personal, yet is shared; `refl edit ID --audience private` keeps it yours"


def _body_lines(content: Content | None) -> Counter[str]:
    """The frontmatter stays when a skill is gutted, so it must not dilute the share removed."""
    body = split_frontmatter((as_text(content.data) if content else None) or "")[1]
    return Counter(filter(None, map(str.strip, body.split("\n"))))


def _new_lines(old: Content | None, new: Content) -> Iterator[tuple[int, str]]:
    known = set(old.data.split(b"\n")) if old else set()
    for number, line in enumerate(new.data.split(b"\n") if as_text(new.data) else [], 1):
        if line not in known:
            yield number, line.decode()


def _odd(line: str) -> str | None:
    if _CONFLICT_MARKER.match(line):
        return "has a conflict marker from an unfinished merge"
    # The scan knows secrets by their shape, and passes over a line that is marked as harmless.
    if _MENTIONS_SECRET.search(line) and redaction(line).kinds and not any(locate(line)):
        return "may hold a secret"
    return None
