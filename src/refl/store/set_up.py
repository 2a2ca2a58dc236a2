"""What making a store will write and commit, worked out before anything is altered."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from refl.errors import BadInput
from refl.store import files, formatters, project, settings, standing
from refl.store.git import Git
from refl.store.layout import CONTENT_FOLDERS, FORMAT, MARKER, is_personal
from refl.store.paths import SKILL_FILE, folders_above
from refl.store.repository import find_repository
from refl.store.standing import Standing
from refl.text import decode

_SETTINGS = f"""\
# Shared settings of this refl store. `refl config` lists them.
format: {FORMAT}
"""
_ATTRIBUTES_NOTE = "# refl hashes these bytes, so git must not convert them."
_ATTRIBUTES = "-text -filter -ident -working-tree-encoding"
_IGNORE_NOTE = "# refl hashes these bytes, so no formatter may rewrite them."
_PROJECT_NAME = re.compile(r"[^\s/]+/\S+")


@dataclass
class SetUp:
    root: Path
    top: Path  # of the repository
    makes_repository: bool
    in_project: bool
    branch: str | None = None  # None in a new repository, and on a detached HEAD
    texts: dict[str, str] = field(default_factory=dict)  # by path from `top`
    taken: list[str] = field(default_factory=list)  # content folders with the project's own code
    advice: list[str] = field(default_factory=list)

    def path(self, name: str) -> str:
        return (self.root.relative_to(self.top) / name).as_posix()


def plan(
    root: Path,
    *,
    own_repository: bool = False,
    in_project: bool | None = None,
    known_as: Sequence[str] = (),
) -> SetUp:
    """An existing store gets only what it cannot do without, unless it is told what it is."""
    if root.exists() and not root.is_dir():
        raise BadInput(f"{root} is a file", "Give `refl init` a folder.")
    is_new = not (root / MARKER).exists()
    if not is_new:
        settings.load(root)
    git = Git(nearest := next(each for each in (root, *root.parents) if each.is_dir()))
    git.require_identity()
    top = found[0] if (found := find_repository(nearest)) else None
    if top is None or (top != root and (own_repository or _is_ignored(root))):
        result = SetUp(root, root, True, False)
    else:
        result = SetUp(root, top, False, not is_personal(root))
        result.branch = (git.branch() or "").removeprefix("refs/heads/") or None
    is_told = in_project is not None or bool(known_as)
    if is_told:
        result.in_project = in_project is not False
    elif not is_new:
        result.in_project = project.belongs_to_project(root)
    if is_new:
        result.texts[result.path(MARKER)] = f"{_SETTINGS}id: store-{os.urandom(6).hex()}\n"
        if not result.makes_repository:
            result.taken = [folder for folder in CONTENT_FOLDERS if _holds_code(root, folder)]
    if not (root / ".refl/.gitignore").exists():
        result.texts[result.path(".refl/.gitignore")] = "/local/\n"
    folders = [each for each in formatters.FOLDERS if each not in result.taken]
    if is_new or f"/.refl/** {_ATTRIBUTES}" not in text_of(root / ".gitattributes"):
        lines = [f"/{folder}/** {_ATTRIBUTES}" for folder in folders]
        _add_lines(result, result.path(".gitattributes"), _ATTRIBUTES_NOTE, lines)
    if is_new or is_told:
        _record_standing(result, known_as)
        _keep_formatters_off(result, folders)
    return result


def text_of(file: Path) -> str:
    return decode(file.read_bytes(), "surrogateescape") if file.exists() else ""


def _is_ignored(root: Path) -> bool:
    """Git is asked from inside the folder, so one that is missing is made for a moment."""
    missing = [each for each in (root, *root.parents) if not each.exists()]
    root.mkdir(parents=True, exist_ok=True)
    try:
        return Git(root).ignores_folder()
    finally:
        for folder in missing:
            with suppress(OSError):  # another process has begun to use it
                folder.rmdir()


def _holds_code(root: Path, folder: str) -> bool:
    """Whether a folder has files that could be no part of a skill or of a memory."""
    paths = set(files.walk(root, folder))
    return any(
        not standing.is_paperwork(path.rpartition("/")[2])
        and not files.is_bytecode(path)
        and not any(f"{above}/{SKILL_FILE}" in paths for above in folders_above(path))
        for path in paths
    )


def _record_standing(result: SetUp, known_as: Sequence[str]) -> None:
    if result.in_project and is_personal(result.root):
        raise BadInput("Your personal store is part of no project", "Give `refl init` another DIR.")
    if known_as and not result.in_project:
        raise BadInput("--known-as and --standalone do not go together", "Give one or the other.")
    names = []
    if result.in_project:
        present = [] if result.makes_repository else project.names_of(result.top)[:1]
        names = [*_recorded_names(result.root), *present, *map(_project_name, known_as)]
    text = Standing(result.in_project, tuple(dict.fromkeys(names))).render()
    if text != text_of(result.root / standing.RECORD):
        result.texts[result.path(standing.RECORD)] = text


def _recorded_names(root: Path) -> tuple[str, ...]:
    try:
        return found.names if (found := standing.recorded(root)) else ()
    except BadInput:
        return ()  # writing the record again is how a damaged one is mended


def _project_name(given: str) -> str:
    if name := project.of_address(given):
        return name
    if not _PROJECT_NAME.fullmatch(given):
        raise BadInput(f"{given!r} is no project's name", "Give one as `refl status` lists it.")
    return given.lower()


def _keep_formatters_off(result: SetUp, folders: list[str]) -> None:
    paths = [result.path(folder) for folder in folders]
    for name in formatters.ignore_files(result.top):
        _add_lines(result, name, _IGNORE_NOTE, [formatters.pattern_for(path) for path in paths])
    if places := formatters.to_set_by_hand(result.top):
        result.advice.append(
            f"A formatter must not rewrite {', '.join(paths)}. "
            f"Leave them out in {'; '.join(places)}."
        )


def _add_lines(result: SetUp, path: str, note: str, lines: list[str]) -> None:
    """At the end, with the file's own line endings. What it already says stays as it is."""
    old = text_of(result.top / path)
    if not (missing := [line for line in lines if line not in old.splitlines()]):
        return
    if (result.top / path).is_symlink():
        result.advice.append(f"{path} is a link, so add these yourself: {', '.join(missing)}")
        return
    end = "\r\n" if "\r\n" in old else "\n"
    gap = end if old and not old.endswith("\n") else ""
    result.texts[path] = old + gap + "".join(line + end for line in (note, *missing))
