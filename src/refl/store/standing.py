"""Whether a store is part of a project or stands alone: recorded by `init`, else judged once."""

import json
import re
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from refl.errors import BadInput
from refl.store import files
from refl.store.layout import CONTENT_FOLDERS, FORMAT, MARKER, Layout, require_known_format
from refl.store.repository import find_repository

RECORD = ".refl/project.json"  # not a key of refl.yaml, where an older refl would refuse it
_JUDGED = "project.json"  # in local state
_MOST_READ = 2000  # entries; a hook may be waiting
# Compiled on first use, since every hook loads this module.
_PROJECT_KEY = rb"(?m)^project: ['\"]?([^\s'\"]+)"
_PAPERWORK = r"(?i)\.|(?:README|LICEN[CS]E|COPYING|NOTICE|CODEOWNERS|AUTHORS)[^/]*$|.*\.md$"


class Standing(NamedTuple):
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


def is_paperwork(path: str) -> bool:
    """A dot file, a licence or Markdown, which is no sign of a project's code."""
    return bool(re.match(_PAPERWORK, path))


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
    if any(not path.startswith(own) and not is_paperwork(path) for path in git.tree("HEAD")):
        return True
    set_up = git.adding_commits([MARKER], 1).get(MARKER)
    if set_up and not git.resolve(f"{set_up}^"):
        return False  # the repository began with the store
    # A README came first. That may be a new project, or a store made on a hosting site.
    return not _has_entries_of_other_projects(root)


def _has_entries_of_other_projects(root: Path) -> bool:
    from refl.store.project import names_of  # which imports this module

    own = {name.encode() for name in names_of(root)}
    for path in islice(files.walk(root, "memories"), _MOST_READ):
        content = files.read(root, path)
        if content and (named := re.search(_PROJECT_KEY, content.data)) and named[1] not in own:
            return True
    return False
