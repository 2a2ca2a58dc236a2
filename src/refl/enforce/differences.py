"""What differs between two git trees, as the edits that rules judge."""

import codecs

from refl.enforce.calls import Edit
from refl.enforce.file_rules import is_covered
from refl.enforce.rule import Rule
from refl.store.files import EXECUTABLE, PLAIN
from refl.store.git import ChangedFile, Git
from refl.store.layout import MARKER
from refl.store.snapshot import Tree
from refl.text import decode

_WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)


def store_folders(tree: Tree) -> list[str]:
    """Each is empty or ends with a slash. A refl.yaml inside a skill is only a file."""
    found = [path.removesuffix(MARKER) for path in tree if path.rpartition("/")[2] == MARKER]
    skills = tuple(f"{folder}skills/" for folder in found)
    return sorted(folder for folder in found if not folder.startswith(skills))


def outside_stores(changes: list[ChangedFile], tree: Tree) -> list[ChangedFile]:
    """A memory or a receipt quotes the very thing that its rule forbids."""
    own = tuple(folder + name for folder in store_folders(tree) for name in ("memories/", ".refl/"))
    return [each for each in changes if not all(p.startswith(own) for p in each.paths)]


def edits_of(git: Git, changes: list[ChangedFile], content_rules: list[Rule]) -> list[Edit]:
    """Only the files that a content rule covers are read."""
    wanted = {
        each for each in changes if any(is_covered(rule, each.paths[-1]) for rule in content_rules)
    }
    sides = {side for each in wanted for side in (each.old, each.new)}
    blobs = git.blobs(id for mode, id in sides if mode in (PLAIN, EXECUTABLE))
    edits = []
    for change in changes:
        *renamed, path = change.paths
        before, after = (_text(blobs.get(id, b"")) for _, id in (change.old, change.new))
        edits += [
            *map(Edit, renamed),
            Edit(path, before, after) if change in wanted else Edit(path),
        ]
    return edits


def _text(data: bytes) -> str:
    """Empty for a binary file."""
    if data.startswith(_WIDE_MARKS):
        return decode(data, "replace")
    return "" if b"\0" in data[:8000] else data.decode("utf-8-sig", "replace")
