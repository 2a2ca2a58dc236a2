"""A change as diff lines, made from its bytes. No git setting or attribute can alter them."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from refl.propose.merge import Hunk, hunks
from refl.store.change import Change, FileChange
from refl.store.files import EXECUTABLE, Content
from refl.store.paths import SKILL_FILE
from refl.text import as_text, split_lines, visible

_CONTEXT = 3


class DiffLine(NamedTuple):
    kind: Literal["note", "hunk", "added", "removed", "context"]
    text: str  # safe to print, with the diff's own marker in front
    counterpart: str | None = None  # the line that replaces this one, or that it replaces


def reading_order(change: Change) -> list[FileChange]:
    """SKILL.md first, then what can run, then the rest."""

    def rank(file: FileChange) -> int:
        if file.path.endswith(f"/{SKILL_FILE}"):
            return 0
        runs = "/scripts/" in file.path or (file.after and file.after.mode == EXECUTABLE)
        return 1 if runs else 2

    return sorted(change.files, key=rank)


def diff_text(change: Change) -> str:
    lines = []
    for file in reading_order(change):
        lines.append(f"--- a/{file.path}" if file.before else "--- /dev/null")
        lines.append(f"+++ b/{file.path}" if file.after else "+++ /dev/null")
        lines += [line.text for line in file_lines(change, file)]
    return "".join(f"{line}\n" for line in lines)


def file_lines(change: Change, file: FileChange) -> Iterator[DiffLine]:
    if not change.blobs:
        yield DiffLine("note", "content unavailable: the receipt's detail file is gone")
        return
    old, new = change.content(file.before), change.content(file.after)
    if old and new and old.mode != new.mode:
        yield DiffLine("note", f"mode {old.mode} -> {new.mode}")
    elif new and not old and new.mode == EXECUTABLE:
        yield DiffLine("note", f"new executable file, mode {new.mode}")
    texts = [as_text(each.data) if each else "" for each in (old, new)]
    if None in texts:
        yield DiffLine("note", f"binary: {_describe(old)} -> {_describe(new)}")
        # Shells and models read past a stray byte, so one must not hide a whole script.
        texts = [_mostly_text(each) for each in (old, new)]
    old_lines, new_lines = (split_lines(text or "") for text in texts)
    endings = {line.endswith("\r\n") for line in old_lines + new_lines if line.endswith("\n")}
    if endings == {True}:
        yield DiffLine("note", "CRLF line endings")
    yield from _hunk_lines(old_lines, new_lines, "\r\n" if endings == {True} else "\n")


def _describe(content: Content | None) -> str:
    return f"{len(content.data):,} bytes, sha256 {content.state.sha256[:12]}" if content else "none"


def _mostly_text(content: Content | None) -> str:
    if content is None:
        return ""
    text = content.data.decode(errors="surrogateescape")
    odd = sum(not (char.isprintable() or char.isspace()) for char in text[:4096])
    return text if odd <= max(len(text[:4096]) // 10, 1) and len(text) > odd * 4 else ""


def _hunk_lines(old: list[str], new: list[str], ending: str) -> Iterator[DiffLine]:
    groups: list[list[Hunk]] = []
    for hunk in hunks(old, new):
        if not groups or hunk.start - groups[-1][-1].end > 2 * _CONTEXT:
            groups.append([])
        groups[-1].append(hunk)
    shift = 0
    for group in groups:
        first, last = max(group[0].start - _CONTEXT, 0), min(group[-1].end + _CONTEXT, len(old))
        growth = sum(len(hunk.lines) - (hunk.end - hunk.start) for hunk in group)
        spans = _span(first, last - first), _span(first + shift, last - first + growth)
        yield DiffLine("hunk", "@@ -{} +{} @@".format(*spans))
        position, shift = first, shift + growth
        for hunk in group:
            yield from _marked("context", old[position : hunk.start], ending)
            removed = list(_marked("removed", old[hunk.start : hunk.end], ending))
            added = list(_marked("added", list(hunk.lines), ending))
            if len(removed) == len(added):
                for lines, others in ((removed, added), (added, removed)):
                    for line, other in zip(lines, others, strict=True):
                        yield line._replace(counterpart=other.text)
            else:
                yield from removed + added
            position = hunk.end
        yield from _marked("context", old[position:last], ending)


def _span(start: int, length: int) -> str:
    return f"{start + 1 if length else start},{length}"


def _marked(
    kind: Literal["added", "removed", "context"], lines: list[str], ending: str
) -> Iterator[DiffLine]:
    marker = {"added": "+", "removed": "-", "context": " "}[kind]
    for line in lines:
        cells = line.removesuffix(ending).split("\t")
        yield DiffLine(kind, marker + "\t".join(map(visible, cells)))
        if not line.endswith("\n"):
            yield DiffLine("note", "\\ No newline at end of file")
