"""The scripts and targets that a folder's manifests define, on disk or in a commit."""

import json
import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple, Protocol

# For each kind of `names.RUNNERS`, in the order in which its program looks for them.
MANIFESTS = {
    "make": ("GNUmakefile", "makefile", "Makefile"),
    "just": ("justfile", "Justfile", ".justfile"),
    "npm": ("package.json",),
    "deno": ("deno.json",),
    "composer": ("composer.json",),
    "python": ("pyproject.toml",),
}
_MOST_INCLUDES = 200


class Files(Protocol):
    def read(self, path: str) -> str | None: ...
    def matching(self, pattern: str) -> list[str]: ...


class Script(NamedTuple):
    body: str
    file: str


def defined(kind: str, folder: str, files: Files) -> dict[str, Script] | None:
    """None if the manifest cannot be understood, as in the middle of a merge."""
    for name in MANIFESTS[kind]:
        path = posixpath.join(folder, name)
        if (text := files.read(path)) is None:
            continue
        if kind in ("make", "just"):
            return _targets(kind, path, files)
        bodies = _in_toml(text) if kind == "python" else _in_json(text)
        return None if bodies is None else {k: Script(v, path) for k, v in bodies.items()}
    return {}


def has(scripts: dict[str, Script] | None, word: str) -> bool:
    """What cannot be read is not known to be gone."""
    if scripts is None or word in scripts:
        return True
    patterns = (name.partition("%") for name in scripts if "%" in name and name != "%")
    return any(word.startswith(start) and word.endswith(end) for start, _, end in patterns)


def _in_json(text: str) -> dict[str, str] | None:
    try:
        manifest = json.loads(text)
        return {k: str(v) for k, v in manifest.get("scripts", manifest.get("tasks", {})).items()}
    except (ValueError, AttributeError, RecursionError):
        return None


def _in_toml(text: str) -> dict[str, str]:
    """By lines, since the hook has no time to import a parser."""
    found, table = {}, ""
    for line in map(str.strip, text.splitlines()):
        key, equals, value = line.partition("=")
        if line.startswith("["):
            table = line[1:].partition("]")[0].strip()
            outer, _, own = table.rpartition(".")
            if outer.endswith((".scripts", ".tasks")):
                found[own.strip("\"'")] = ""
        elif equals and table.endswith((".scripts", ".tasks")) and not line.startswith("#"):
            found[key.partition(".")[0].strip("\"' ")] = value.strip()
    return found


def _targets(kind: str, manifest: str, files: Files) -> dict[str, Script]:
    """A target's body is its recipe, or for one without a recipe what it depends on."""
    needs: dict[str, Script] = {}
    recipes: dict[str, Script] = {}
    current: list[str] = []
    for path, line in _lines(manifest, posixpath.dirname(manifest), files, {}, set()):
        if line.startswith("\t") or (kind == "just" and line.startswith(" ")):
            for name in current:
                so_far = recipes[name].body if name in recipes else ""
                recipes[name] = Script(f"{so_far}{line.strip()}\n", path)
            continue
        if kind == "just":
            line = re.sub(r"^alias (\S+) *:=|^@?([\w-]+) [^:]*:(?!=)|^@", _recipe_head, line)
        head, colon, rest = line.partition("#")[0].partition(":")
        if colon and "=" not in head and not rest.lstrip(":").startswith("="):
            current = head.removesuffix("&").split()
            needs |= {name: Script(" ".join(rest.split()), path) for name in current}
    return {name: script for name, script in (needs | recipes).items() if name[0] != "."}


def _recipe_head(match: re.Match[str]) -> str:
    """As make would have it: without parameters."""
    return f"{name}:" if (name := match[1] or match[2]) else ""


def _lines(
    path: str, folder: str, files: Files, variables: dict[str, str], seen: set[str]
) -> Iterator[tuple[str, str]]:
    """Each line with its file, through includes, and with plain variables filled in."""
    if path in seen or len(seen) > _MOST_INCLUDES:
        return
    seen.add(path)
    text = (files.read(path) or "").replace("\r\n", "\n").replace("\\\n", " ")
    for line in filter(str.strip, text.split("\n")):
        if line.startswith("\t"):
            yield path, line
            continue
        if "$" in line:
            line = re.sub(r"\$[({](\w+)[)}]", lambda m: variables.get(m[1], m[0]), line)[:10_000]
        first, _, rest = line.partition("#")[0].strip().partition(" ")
        if first in ("include", "-include", "sinclude", "import", "import?"):
            for included in _included(rest, folder, files):
                yield from _lines(included, folder, files, variables, seen)
        elif (parts := line.partition("="))[1] and parts[0].strip(" :?+").isidentifier():
            name, value = parts[0].strip(" :?+"), parts[2].partition("#")[0].strip()
            is_added = parts[0].endswith("+")
            variables[name] = f"{variables.get(name, '')} {value}"[:10_000] if is_added else value
        else:
            yield path, line


def _included(names: str, folder: str, files: Files) -> Iterator[str]:
    """A variable with no plain value is taken for the makefile's own folder, as most are."""
    for name in names.replace("$(wildcard ", "").split():
        name = name.strip("'\"").rstrip(")").rpartition(")")[2].rpartition("}")[2].lstrip("/")
        path = posixpath.normpath(posixpath.join(folder, name))
        if name and "$" not in name and not path.startswith(".."):
            yield from files.matching(path) if "*" in path else [path]
