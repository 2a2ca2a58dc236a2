"""What the person keeps out of learning and recording. It holds for all their stores.

It has a file of its own beside their settings, since a release refuses settings that it does not
know.
"""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from refl.errors import BadInput
from refl.store import files, locks, project
from refl.store.layout import FORMAT, capture_file, personal_store, require_known_format
from refl.store.repository import find_repository

_KINDS = ("project", "folder", "session")


@dataclass(frozen=True)
class Exclusion:
    kind: str  # one of _KINDS
    name: str  # a project's first name, a folder pattern, or a session's id
    other_names: tuple[str, ...] = ()  # a project's
    work_trees: tuple[str, ...] = ()  # a project's, since sessions outlive their folders

    def __str__(self) -> str:
        return f"the {self.kind} {self.name}"

    @property
    def names(self) -> set[str]:
        return {self.name, *self.other_names}

    @property
    def lifted_by(self) -> str:
        from shlex import quote

        option = "" if self.kind == "project" else f"--{self.kind} "
        return f"refl capture include {option}{quote(self.name)}"

    def is_same(self, other: "Exclusion") -> bool:
        return self.kind == other.kind and bool(self.names & other.names)

    def has_session(self, session: str | None) -> bool:
        """A subagent's session is named after its parent's."""
        return self.kind == "session" and self.name in (session, (session or "").rpartition(":")[0])

    def has_folder(self, folder: Path) -> bool:
        if self.kind == "folder":
            patterns = {self.name, os.path.realpath(self.name)}
            return any(str(folder) == each or fnmatch(str(folder), each) for each in patterns)
        if self.kind != "project":
            return False
        is_top = os.path.exists(folder / ".git")
        return str(folder) in self.work_trees or (
            is_top and not self.names.isdisjoint(project.names_of(folder))
        )


@dataclass(frozen=True)
class Pause:
    start: datetime
    end: datetime | None = None


@dataclass
class Capture:
    excluded: list[Exclusion] = field(default_factory=list)
    pauses: list[Pause] = field(default_factory=list)  # all that there were, the latest last

    @property
    def paused_since(self) -> datetime | None:
        return next((each.start for each in self.pauses if each.end is None), None)

    def exclusion_of(
        self, session: str | None, folder: Path | None, repository: str | None = None
    ) -> Exclusion | None:
        """What keeps out a session that is held in this folder, or in a clone of this address."""
        if not self.excluded:
            return None
        remote = project.of_address(repository or "")
        around = _folders_around(folder) if folder else set()
        for each in self.excluded:
            is_named = each.has_session(session) or (
                each.kind == "project" and remote in each.names
            )
            if is_named or any(map(each.has_folder, around)):
                return each
        return None

    def exclude(self, exclusion: Exclusion) -> None:
        """A project that is excluded again keeps all that it was known by."""
        same = [exclusion, *self.include(exclusion)]
        names = {name for each in same for name in each.names} - {exclusion.name}
        trees = {tree for each in same for tree in each.work_trees}
        self.excluded.append(
            Exclusion(exclusion.kind, exclusion.name, tuple(sorted(names)), tuple(sorted(trees)))
        )

    def include(self, exclusion: Exclusion) -> list[Exclusion]:
        """Returns what was lifted."""
        lifted = list(filter(exclusion.is_same, self.excluded))
        self.excluded = [each for each in self.excluded if each not in lifted]
        return lifted

    def pause(self) -> None:
        if not self.paused_since:
            # Some transcripts round a turn's time down to the second.
            self.pauses.append(Pause(datetime.now(UTC).replace(microsecond=0)))

    def resume(self) -> None:
        self.pauses = [Pause(each.start, each.end or datetime.now(UTC)) for each in self.pauses]

    def to_json(self) -> dict[str, Any]:
        return {
            "paused_since": _written(self.paused_since),
            "excluded": [{"kind": each.kind, "name": each.name} for each in self.excluded],
            "pauses": [{"start": _written(p.start), "end": _written(p.end)} for p in self.pauses],
        }


def of_project(named: str) -> Exclusion:
    """By a folder in it, its address, or the name that `refl capture` lists."""
    folder = Path(os.path.expanduser(named))
    if names := project.names_of(folder):
        return Exclusion("project", names[0], tuple(names[1:]), _work_trees(folder))
    if folder.is_dir():
        raise BadInput(
            f"{folder.resolve()} is in no git repository",
            f"Name it as a folder: --folder {folder.resolve()}",
        )
    host, slash, _ = named.partition("/")
    is_listed_name = slash and (host == "local" or "." in host.strip("."))
    listed = named.lower().rstrip("/").removesuffix(".git") if is_listed_name else None
    if name := project.of_address(named) or listed:
        return Exclusion("project", name)
    raise BadInput(
        f"{named} is not a project",
        "Give a folder in it, or its address, such as host.org/team/app.",
    )


def of_folders(pattern: str) -> Exclusion:
    """A pattern that starts with `*` matches anywhere. Any other starts from here."""
    pattern = os.path.expanduser(_given(pattern, "folder"))
    pattern = os.path.join(os.sep, pattern) if pattern.startswith("*") else pattern
    return Exclusion("folder", os.path.abspath(pattern).removesuffix(f"{os.sep}**") or os.sep)


def of_session(id: str) -> Exclusion:
    return Exclusion("session", _given(id, "session").strip())


def load() -> Capture:
    """A damaged file stops all capture, since it may have excluded anything."""
    try:
        data = json.loads(capture_file().read_bytes())
        require_known_format(data["format"], capture_file())
        return Capture(list(map(_exclusion, data["excluded"])), list(map(_pause, data["pauses"])))
    except (FileNotFoundError, NotADirectoryError):
        return Capture()
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise BadInput(
            f"{capture_file()} is damaged, so nothing is learned or recorded",
            "Correct it; or delete it, and exclude again with `refl capture`.",
        ) from None


@contextmanager
def changing() -> Iterator[Capture]:
    with locks.holding(personal_store().with_name("capture.lock")):
        capture = load()
        yield capture
        data = {
            "format": FORMAT,
            "excluded": list(map(asdict, capture.excluded)),
            "pauses": capture.to_json()["pauses"],
        }
        files.write(
            capture_file().resolve(), f"{json.dumps(data, indent=2)}\n".encode(), permissions=0o600
        )


def note_work_tree(excluded: Exclusion, folder: Path) -> None:
    """Once a clone or a work tree is deleted, only this tells whose sessions were held in it."""
    if excluded.kind != "project":
        return
    around = _folders_around(folder)
    is_new = all(str(each) not in excluded.work_trees for each in around)
    if is_new and (tops := tuple(str(each) for each in around if excluded.has_folder(each))):
        with changing() as capture:
            if any(map(excluded.is_same, capture.excluded)):
                capture.exclude(Exclusion("project", excluded.name, (), tops))


def _given(text: str, what: str) -> str:
    if not text.strip():
        raise BadInput(f"The {what} is empty", f"Name one after --{what}.")
    return text


def _folders_around(folder: Path) -> set[Path]:
    """By where a link leads, and also by where it lies."""
    try:
        spellings = Path(os.path.abspath(folder)), Path(os.path.realpath(folder))
    except ValueError:  # a transcript can name what no path can hold
        return set()
    return {each for path in spellings for each in (path, *path.parents)}


def _work_trees(folder: Path) -> tuple[str, ...]:
    if not (found := find_repository(folder.resolve())):
        return ()
    top, own = found
    common = own.parent.parent if own.parent.name == "worktrees" else own
    markers = [common] + [
        pointer.parent / os.fsdecode(pointer.read_bytes()).strip()
        for pointer in common.glob("worktrees/*/gitdir")
    ]
    others = (each.resolve().parent for each in markers if each.name == ".git")
    return tuple(sorted(map(str, {top, *others})))


def _exclusion(data: dict[str, Any]) -> Exclusion:
    lists = data.get("other_names", []), data.get("work_trees", [])
    texts = [data["name"], *lists[0], *lists[1]]
    if data["kind"] not in _KINDS or not all(isinstance(each, str) for each in texts):
        raise ValueError
    return Exclusion(data["kind"], data["name"], tuple(lists[0]), tuple(lists[1]))


def _pause(data: dict[str, Any]) -> Pause:
    end = datetime.fromisoformat(data["end"]).astimezone(UTC) if data.get("end") else None
    return Pause(datetime.fromisoformat(data["start"]).astimezone(UTC), end)


def _written(time: datetime | None) -> str | None:
    return time.isoformat().replace("+00:00", "Z") if time else None
