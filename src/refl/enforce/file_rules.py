"""Rules about which files are changed, and what is added to them."""

import os
import posixpath
from collections.abc import Iterator
from functools import lru_cache

from refl.enforce.calls import Breach, Edit, ToolCall
from refl.enforce.rule import Rule
from refl.enforce.shell.command import UNKNOWN, joined
from refl.enforce.shell.signs import may_write, unquoted
from refl.enforce.wildcards import covers, landmarks, lies_under

_LARGEST_FILE = 2_000_000


def file_breaches(rule: Rule, call: ToolCall) -> Iterator[Breach]:
    edits = [edit._replace(path=_from_top(edit.path, call.top)) for edit in call.edits]
    if call.command and _may_reach(rule, call.command, call.folder):
        edits += _edits_by(call.command, call.top, call.folder)
    covered = [edit for edit in edits if is_covered(rule, edit.path)]
    if rule.kind == "path":
        paths = dict.fromkeys(edit.path.replace(UNKNOWN, "*").rstrip("/") for edit in covered)
        yield from (Breach(path, path) for path in paths)
    elif covered:
        from refl.enforce.content import added, is_about_prose

        for text in rule.text:
            yield from added(
                text, [e for e in covered if not is_about_prose(text, e.path, rule.files)]
            )


def _may_reach(rule: Rule, command: str, folder: str) -> bool:
    marks = [mark for glob in rule.files for mark in landmarks(glob)] or [""]
    tops = [glob.lstrip("./").partition("/")[0] for glob in rule.files if "/" in glob]
    text = unquoted(command)
    return any(mark in text or mark in folder for mark in marks + tops) and may_write(command)


def is_covered(rule: Rule, path: str) -> bool:
    if not rule.files:
        return not path.startswith("/") and not covers(rule.unless, path)
    is_named = covers(rule.files, path) or (path.endswith("/") and lies_under(rule.files, path))
    return is_named and not covers(rule.unless, path)


@lru_cache(maxsize=4)
def _edits_by(line: str, top: str | None, folder: str) -> list[Edit]:
    """A path that may be a whole folder ends with a slash."""
    from refl.enforce.shell.script import script_of
    from refl.enforce.shell.writing import writes_of

    edits = []
    for command in script_of(line).commands:
        for write in writes_of(command):
            path = _from_top(joined(folder, write.path), top)
            if path.startswith(UNKNOWN):
                continue
            before = _read(top, path) if write.how == "replaces" else write.before
            edits.append(Edit(path + "/" * (write.how == "clears"), before, write.after))
    return list(dict.fromkeys(edits))


def _from_top(path: str, top: str | None) -> str:
    path = posixpath.normpath(path)
    if not path.startswith(("/", "../")) and path != "..":
        return path
    top = (top or "/project").rstrip("/")
    return posixpath.normpath(posixpath.join(top, path)).removeprefix(f"{top}/")


def _read(top: str | None, path: str) -> str:
    """What a file holds before it is overwritten."""
    try:
        if top and os.path.isfile(file := os.path.join(top, path)):
            with open(file, encoding="utf-8", errors="replace") as opened:
                return opened.read(_LARGEST_FILE)
    except OSError:
        pass  # then all of the new text counts as added
    return ""
