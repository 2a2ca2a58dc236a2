"""The files that a command changes."""

import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from refl.enforce.languages import is_code
from refl.enforce.patches import edits_in_patch
from refl.enforce.shell.arguments import Arguments, arguments_of
from refl.enforce.shell.command import UNKNOWN, Command, family, joined
from refl.enforce.shell.signs import FORMATTERS
from refl.enforce.shell.streams import input_of, output_of
from refl.enforce.shell.wrappers import found_by

How = Literal["replaces", "edits", "captures", "clears", "touches"]

# "Never edit dist/" is not against `rm -rf dist` before a new build.
_REBUILT = ("node_modules", "dist", "build", "target", "coverage", ".next", ".venv", "__pycache__")
_SCRATCH_FOLDERS = ("/dev/", "/tmp/", "/var/", "/private/", UNKNOWN, ".git/")
_SCRATCH_FILES = (".log", ".out", ".tmp", ".bak", ".orig", ".pyc")


class Write(NamedTuple):
    """`replaces`: with `after`. `captures`: a program's output. `clears`: a folder, perhaps."""

    path: str  # absolute, or from where the line starts
    how: How = "edits"
    before: str = ""
    after: str = ""


def is_edit(command: Command, top: str | None = None) -> bool:
    """Keeping a log or clearing a build folder is no edit: no check needs running again."""
    if command.name in ("git", "patch") and _applies_patch(command):
        return True
    for write in writes_of(command):
        path = write.path.removeprefix(f"{top}/")
        if path.startswith(_SCRATCH_FOLDERS) or path.endswith(_SCRATCH_FILES):
            continue
        if top and path.startswith("/"):
            continue
        if write.how in ("replaces", "edits") or (write.how == "captures" and is_code(path)):
            return True
    return False


def _applies_patch(command: Command) -> bool:
    positional, options, _ = arguments_of(command)
    only_looks = options.keys() & {"--check", "--stat", "--numstat", "--dry-run", "--help"}
    return (command.name == "patch" or positional[:1] == ["apply"]) and not only_looks


@lru_cache(maxsize=8192)
def writes_of(command: Command) -> list[Write]:
    found = [_stream(path, appends, output_of(command)) for path, appends in command.outputs]
    arguments = arguments_of(command)
    if "--help" in arguments.options or "--dry-run" in arguments.options:
        return found
    writes = _by_program(command, family(command.name), arguments)
    return found + [write._replace(path=joined(command.folder, write.path)) for write in writes]


def _stream(path: str, appends: bool, text: str | None) -> Write:
    if text is None:
        return Write(path, "captures")
    return Write(path, "edits" if appends else "replaces", after=text)


def _by_program(command: Command, name: str, arguments: Arguments) -> Iterator[Write]:
    files, options, _ = arguments
    if name == "git":
        yield from _git(command, arguments)
    elif name in ("tee", "sponge"):
        appends = "--append" in options or "-a" in options
        yield from (_stream(file, appends, input_of(command)) for file in files)
    elif name in ("rm", "rmdir", "unlink", "truncate"):
        is_folder = name == "rmdir" or "--recursive" in options
        kept = (file for file in files if posixpath.basename(file.rstrip("/")) not in _REBUILT)
        yield from (Write(file, "clears" if is_folder else "edits") for file in kept)
    elif name in ("touch", "mkdir", "chmod"):
        yield from (Write(file, "touches") for file in files[name == "chmod" :])
    elif name in ("cp", "mv", "ln", "install", "rsync"):
        yield from _copies(name, files, options)
    elif name in ("sed", "gsed", "perl", "awk", "gawk"):
        yield from _in_place(name, command, arguments)
    elif name in ("apply_patch", "applypatch"):
        yield from _patched(input_of(command) or "".join(files[:1]))
    elif name == "patch":
        folder = "".join(options.get("--directory", [])[:1])
        yield from _patched(input_of(command) or "", folder, "".join(files[:1]))
    elif name == "find" and "-delete" in options:
        yield from (Write(file, "touches") for file in found_by(command))
    elif name in FORMATTERS and _formats(name, arguments):
        yield from (Write(file, "touches") for file in files if "/" in file or "." in file[1:])
    elif name == "dd":
        yield from (Write(word[3:], "captures") for word in files if word.startswith("of="))
    elif name in ("curl", "wget"):
        targets = options.get("--output" if name == "curl" else "--output-document", [])
        yield from (Write(file, "captures") for file in targets if file != "-")


def _formats(name: str, arguments: Arguments) -> bool:
    files, options, _ = arguments
    if options.keys() & {"--check", "--diff"}:
        return False
    return (
        name == "black"
        or "format" in files[:1]
        or bool(options.keys() & {"--write", "-w", "--fix"})
    )


def _git(command: Command, arguments: Arguments) -> Iterator[Write]:
    (subcommand, *files), options = arguments.positional or [""], arguments.options
    writes: Iterator[Write] = iter(())
    if subcommand == "mv":
        writes = _copies("mv", files, options)
    elif subcommand == "rm" and "--cached" not in options:
        writes = (Write(file, "clears" if "-r" in options else "edits") for file in files)
    elif _applies_patch(command):
        writes = _patched(input_of(command) or "")
    folder = posixpath.join("", *options.get("-C", []))
    return (write._replace(path=joined(folder, write.path)) for write in writes)


def _copies(name: str, files: list[str], options: dict[str, list[str]]) -> Iterator[Write]:
    folders = options.get("--target-directory")
    sources, target = (files, f"{folders[0]}/") if folders else (files[:-1], "".join(files[-1:]))
    if not sources:
        return
    if name == "mv":
        yield from (Write(source, "clears") for source in sources)
    is_folder = (
        len(sources) > 1 or target.endswith("/") or posixpath.basename(target) in (".", "..")
    )
    if not is_folder:
        yield Write(target)
    if is_folder or "." not in posixpath.basename(target):
        names = (posixpath.basename(source.rstrip("/")) for source in sources)
        yield from (Write(f"{target}/{name}") for name in names)


def _in_place(name: str, command: Command, arguments: Arguments) -> Iterator[Write]:
    words, options, _ = arguments
    if name.endswith("awk") and "inplace" not in command.words:
        return
    if not name.endswith("awk") and {"--in-place", "-i"}.isdisjoint(options):
        return
    words = [word for word in words if word and word != "inplace"]  # BSD's `sed -i ''`
    scripts = options.get("--expression", []) + options.get("-e", [])
    if not scripts and {"--file", "-f"}.isdisjoint(options):
        scripts, words = words[:1], words[1:]
    changes = [_substitution(script) for script in scripts]
    before, after = ("\n".join(change[side] for change in changes) for side in (0, 1))
    yield from (Write(word, "edits", before, after) for word in words)


def _substitution(script: str) -> tuple[str, str]:
    """The two sides of `s/old/new/`, or the line that `3i text` inserts."""
    if len(script) > 10_000:
        return "", ""
    address = re.match(r"(?:[\d,$]+|/(?:\\.|[^/\\])*/)? *", script)
    action = script[address.end() if address else 0 :]
    sides = ["", action[1:]] if action[:1] in ("a", "i", "c") else ["", ""]
    if action[:1] == "s" and action[1:]:
        sides = [*re.split(rf"(?<!\\){re.escape(action[1])}", action)[1:3], "", ""]
    before, after = (side.replace("\\n", "\n").replace("\\", "") for side in sides[:2])
    return before, after


def _patched(patch: str, folder: str = "", file: str = "") -> Iterator[Write]:
    if file and not patch:
        yield Write(joined(folder, file))
    for edit in edits_in_patch(patch):
        yield Write(joined(folder, file or edit.path), "edits", edit.before, edit.after)
