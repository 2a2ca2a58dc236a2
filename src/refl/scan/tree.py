"""Finding and reading what there is to scan, without following a link."""

import os
import stat
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from refl.errors import BadInput
from refl.scan.content import MOST_BYTES, too_large
from refl.scan.finding import Finding
from refl.scan.rules import NOT_SCANNED
from refl.store.layout import CONTENT_FOLDERS, MARKER
from refl.store.paths import folders_above
from refl.text import visible


@dataclass
class Tree:
    root: Path  # every path here is relative to it
    skills: list[str] = field(default_factory=list)  # "." if the root is itself a skill
    files: dict[str, str | None] = field(default_factory=dict)  # each with its skill
    findings: list[Finding] = field(default_factory=list)
    outside: list[str] = field(default_factory=list)  # files beside the skills, left alone

    def read(self, path: str) -> bytes | None:
        """A file's content. If there is none to be had, a finding says why."""
        # These flags hold even if the file has become a link or a pipe since it was listed.
        flags = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)
        place = os.path.join(self.root, path)  # making a Path costs more than reading a memory
        try:
            with open(place, "rb", 0, opener=lambda p, f: os.open(p, f | flags)) as file:
                is_small = os.fstat(file.fileno()).st_size <= MOST_BYTES
                data = file.readall() if is_small else None
        except OSError as error:
            self.findings.append(_unread(path, f"could not be read: {error.strerror}"))
            return None
        if data is None:
            self.findings.append(too_large(path))
        return data


def is_skill(folder: Path) -> bool:
    return any(os.path.lexists(folder / name) for name in ("SKILL.md", "skill.md", "Skill.md"))


def is_store(folder: Path) -> bool:
    """A skill that brings a refl.yaml does not get to choose what is scanned, or how."""
    return os.path.isfile(folder / MARKER) and not is_skill(folder)


def survey(target: Path, *, as_store: bool = False) -> Tree:
    """A store's skills and memories, or the skills in a folder, or else every file there."""
    if not target.exists():
        raise BadInput(f"{target} does not exist", "Name a store, a skill or a folder of skills.")
    target = target.resolve()
    tree = Tree(target if target.is_dir() else target.parent)
    if not target.is_dir():
        starts: tuple[str, ...] = (target.name,)
    elif as_store:
        starts = tuple(name for name in CONTENT_FOLDERS if os.path.lexists(target / name))
    else:
        starts = ("",)
    modes = dict(sorted(_walk(tree, starts)))
    homes = {p.rpartition("/")[0] or "." for p in modes if f"/{p}".lower().endswith("/skill.md")}

    def is_scanned(place: Path) -> bool:
        path = Path(os.path.relpath(place, tree.root)).as_posix()
        if not place.is_relative_to(tree.root) or ".git" in path.split("/"):
            return False
        return path.partition("/")[0] in CONTENT_FOLDERS or bool(skill_of(f"{path}/", homes))

    for path, mode in modes.items():
        skill = skill_of(path, homes)
        is_content = bool(skill) or path.partition("/")[0] in CONTENT_FOLDERS
        if stat.S_ISDIR(mode):
            if is_content:
                message = "is git's own folder; the files in it were not scanned"
                tree.findings.append(Finding("opaque-file", "low", path, 1, message))
        elif homes and not is_content and not os.path.isdir(tree.root / path):
            tree.outside.append(path)
        elif stat.S_ISLNK(mode):
            stays = is_scanned(Path(os.path.realpath(tree.root / path)))
            tree.findings.append(_link(tree.root, path, stays, bool(skill) or as_store))
        elif stat.S_ISREG(mode):
            tree.files[path] = skill
        else:
            tree.findings.append(_unread(path, "is a pipe, a socket or a device"))
    tree.skills = sorted(each for each in homes if each == "." or not skill_of(each, homes))
    return tree


def skill_of(path: str, skills: Container[str]) -> str | None:
    """The outermost of these folders that is above the path."""
    return next((each for each in (".", *folders_above(path)) if each in skills), None)


def _walk(tree: Tree, starts: tuple[str, ...]) -> Iterator[tuple[str, int]]:
    """Everything but the folders that it enters. A stack, as nesting can outrun recursion."""
    waiting = list(starts)
    while waiting:
        path = waiting.pop()
        name = path.rpartition("/")[2]
        try:
            status = os.lstat(os.path.join(tree.root, path))
            if stat.S_ISDIR(status.st_mode) and name != ".git":
                waiting += (f"{path}/{x}".lstrip("/") for x in os.listdir(tree.root / path))
            else:
                yield path, status.st_mode
        except OSError as error:
            tree.findings.append(_unread(path or ".", f"could not be read: {error.strerror}"))


def _link(root: Path, path: str, stays: bool, is_loaded: bool) -> Finding:
    message = visible(f"is a link to {os.readlink(root / path)}")
    if stays:
        return Finding("link", "medium" if is_loaded else "low", path, 1, message)
    if is_loaded:
        # An agent that reads the skill would read whatever is there, such as a key.
        return Finding("link", "high", path, 1, f"{message}, outside what was scanned")
    # People install skills as links, so this is no accusation. But they were not looked at.
    return _unread(path, f"{message}, which was not followed")


def _unread(path: str, why: str) -> Finding:
    return Finding(NOT_SCANNED, "medium", path, 1, why)
