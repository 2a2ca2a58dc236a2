"""Wildcards and file globs. Nothing here backtracks, so no pattern can stall a hook."""

import os
import re
from functools import lru_cache

MOST_ALTERNATIVES = 64

_BRACES = re.compile(r"\{([^{},]*,[^{}]*)\}")


def fits(pattern: str, word: str) -> bool:
    """`*` stands for any text."""
    if "*" not in pattern:
        return pattern == word
    start, *middle, end = pattern.split("*")
    at, last = len(start), len(word) - len(end)
    if at > last or not word.startswith(start) or not word.endswith(end):
        return False
    for part in middle:
        at = word.find(part, at, last)
        if at < 0:
            return False
        at += len(part)
    return True


def spelled_out(glob: str) -> list[str]:
    """`*.{ts,tsx}` as two globs. It stops at one more than `MOST_ALTERNATIVES`."""
    done: list[str] = []
    todo = [glob]
    while todo and len(done) <= MOST_ALTERNATIVES:
        text = todo.pop()
        if found := _BRACES.search(text):
            start, end = text[: found.start()], text[found.end() :]
            todo += [start + part + end for part in reversed(found[1].split(","))]
        else:
            done.append(text)
    return done


def covers(globs: tuple[str, ...], path: str) -> bool:
    """As in .gitignore. A path that ends with a slash is a folder."""
    names = path.strip("/").split("/")
    for glob in globs:
        for parts, only_folders in _forms(glob):
            if path.startswith("/") and parts[0] == "**":
                continue  # outside the project
            if path.startswith("/") and not glob.startswith(("/", "~/")):
                continue
            within = names[:-1] if only_folders and not path.endswith("/") else names
            if _starts(parts, within):
                return True
    return False


def lies_under(globs: tuple[str, ...], folder: str) -> bool:
    """Whether a glob names something in this folder, as `src/gen/**` does in `src`."""
    names = folder.strip("/").split("/")
    return any(
        len(parts) > len(names) and list(parts[: len(names)]) == names
        for glob in globs
        if not folder.startswith("/") or glob.startswith(("/", "~/"))
        for parts, _ in _forms(glob)
    )


def landmarks(glob: str) -> list[str]:
    """Plain strings, one of which is in every path that the glob covers."""
    plain = (re.sub(r"\[.*\]", "*", one).removeprefix("~") for one in spelled_out(glob))
    return [max(re.split(r"[*?/]", one), key=len) for one in plain]


@lru_cache(maxsize=4096)
def _forms(glob: str) -> list[tuple[tuple[str, ...], bool]]:
    forms = []
    for one in spelled_out(os.path.expanduser(glob) if glob.startswith("~/") else glob):
        parts = [part for part in one.split("/") if part not in ("", ".")]
        if "/" not in one.rstrip("/"):
            parts.insert(0, "**")
        if parts[-1:] == ["**"]:
            parts[-1] = "*"  # what is inside, and not a file of that name
        if parts:
            forms.append((tuple(parts), one.endswith("/")))
    return forms


def _starts(parts: tuple[str, ...], names: list[str]) -> bool:
    """Whether the glob's parts match the path, or one of the folders that it lies in."""
    part = name = 0
    retry: tuple[int, int] | None = None
    while part < len(parts):
        if parts[part] == "**":
            part += 1
            retry = part, name
        elif name == len(names):
            return False
        elif _name_fits(parts[part], names[name]):
            part, name = part + 1, name + 1
        elif retry:
            part, name = retry = retry[0], retry[1] + 1
        else:
            return False
    return True


def _name_fits(part: str, name: str) -> bool:
    if fits(part, name):  # first, since `[id].tsx` may be the very name
        return True
    if "?" not in part and "[" not in part:
        return False
    from fnmatch import fnmatchcase  # whose stars do not backtrack

    return fnmatchcase(name, part)
