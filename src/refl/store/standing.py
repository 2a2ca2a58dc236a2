"""Whether a store is part of a project or stands alone: recorded by `init`, else judged once."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from refl.errors import BadInput
from refl.store import files
from refl.store.layout import CONTENT_FOLDERS, FORMAT, MARKER, Layout, require_known_format
from refl.store.repository import find_repository

RECORD = ".refl/project.json"  # not a key of refl.yaml, where an older refl would refuse it
SET_UP_SUBJECT = "Set up the refl store"
_JUDGED = "project.json"  # in local state
_PAPERWORK = re.compile(
    r"\.|(?:README|LICEN[CS]E|COPYING|NOTICE|CODEOWNERS|AUTHORS)[^/]*$|.*\.md$", re.IGNORECASE
)


@dataclass(frozen=True)
class Standing:
    in_project: bool
    names: tuple[str, ...] = ()  # that the project has had; a fork or a clone may not know them

    def render(self) -> str:
        record = {"format": FORMAT, "in_project": self.in_project, "names": self.names}
        return json.dumps(record, indent=2) + "\n"


def of(root: Path) -> Standing:
    if standing := recorded(root):
        return standing
    kept = Layout.at(root).state / _JUDGED
    with suppress(BadInput):  # it can be judged again
        if standing := _read(kept):
            return standing
    standing = Standing(_looks_like_a_project(root))
    with suppress(OSError):  # a read-only store is judged each time
        files.write(kept, standing.render().encode())
    return standing


def recorded(root: Path) -> Standing | None:
    return _read(root / RECORD)


def _read(file: Path) -> Standing | None:
    if not file.is_file():
        return None
    try:
        record = json.loads(file.read_bytes())
        require_known_format(record["format"], file)
        in_project, names = record["in_project"], record.get("names", [])
        if not isinstance(in_project, bool) or not isinstance(names, list):
            raise TypeError
        return Standing(in_project, tuple(map(str, names)))
    except (ValueError, LookupError, TypeError, RecursionError):
        raise BadInput(
            f"{file} is damaged",
            "Restore it with git, or run `refl init` with --project or --standalone.",
        ) from None


def _looks_like_a_project(root: Path) -> bool:
    """For a store from before the record, by its history."""
    from refl.store.git import Git  # slow to import

    found = find_repository(root)
    if not found or found[0] != root:
        return found is not None
    git = Git(root)
    if not git.resolve("HEAD"):
        return False
    own = (MARKER, *(f"{folder}/" for folder in CONTENT_FOLDERS))
    if any(not path.startswith(own) and not _PAPERWORK.match(path) for path in git.tree("HEAD")):
        return True
    is_whole = not git.own_path("shallow").exists()
    return is_whole and SET_UP_SUBJECT not in git.first_subjects()
