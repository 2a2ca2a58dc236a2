"""Making the index's rows from approved files, the same for every back end."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import TYPE_CHECKING

from refl.errors import ReflError
from refl.formats import memory
from refl.instructions.keys import key_of, keys_of_imported
from refl.notices import notify
from refl.recall import terms
from refl.recall.occasions import with_its_occasion
from refl.recall.table import IMPORTANT, OF_A_PROJECT, SKILL, Indexed, filter_for
from refl.store.files import sha256
from refl.store.layout import Layout
from refl.store.ledger import Ledger, Written
from refl.store.paths import SKILL_FILE, folders_above, is_memory
from refl.text import split_frontmatter

if TYPE_CHECKING:
    from refl.store.entry import Entry

_WORTH_SAYING = 3000  # files, which take a second or two

Found = tuple[str, Indexed | None]  # a path, and its row if it is an entry's. That has no number.


class Rows:
    """A file that cannot be read is reported, gets no row, and is listed in `unreadable`."""

    def __init__(self, layout: Layout, ledger: Ledger) -> None:
        self._layout, self._ledger = layout, ledger
        self.unreadable: list[str] = []

    def of_all(self) -> Iterator[Found]:
        _announce(self._ledger.path_count())
        return (self._found(path, written) for path, written in self._ledger.every_file())

    def of(self, paths: Iterable[str]) -> Iterator[Found]:
        due = set(paths)
        # A SKILL.md that comes or goes decides whether those below it are skills of their own.
        for folder in [path.rpartition("/")[0] for path in due if path.endswith(f"/{SKILL_FILE}")]:
            due.update(self._ledger.paths(folder))
        _announce(len(due))
        return map(self._found, sorted(due))

    def _found(self, path: str, written: Written | None = None) -> Found:
        try:
            row = read_row(self._ledger, path, written)
        except ReflError as error:
            notify(f"Left out of recall: {error}")
            self.unreadable.append(path)
            return path, None
        return path, row and with_its_occasion(self._layout, self._ledger, row)


def skill_texts(path: str, data: bytes) -> tuple[str, str]:
    """A skill's name and description on one line, and its instructions."""
    from refl.formats.skill import read_skill  # loads yaml

    skill = read_skill(data, path)
    return f"{path.split('/')[-2]}: {' '.join(skill.description.split())}", skill.body.strip()


def read_row(ledger: Ledger, path: str, written: Written | None = None) -> Indexed | None:
    from refl.store.entry import Entry, read_entry  # the hook seldom has anything to index

    folder = memory.folder_of(path)
    if not folder and (is_memory(path) or not _is_skill(ledger, path)):
        return None
    if not (written := written or ledger.written(path)):
        return None
    id, time, content = written
    scope = folder or memory.SHARED
    filters = [filter_for("scope", scope)]
    if folder:
        entry, body = read_entry(content.data, path), ""
    else:
        id, (title, body) = path.split("/")[-2], skill_texts(path, content.data)
        entry = Entry(title, "skill", pinned=_is_pinned(content.data))
        filters.append(SKILL)
    if entry.project:
        filters += [OF_A_PROJECT, filter_for("project", entry.project)]
    if entry.pinned or entry.importance > 3:
        filters.append(IMPORTANT)
    changed, (data, mode) = datetime.fromisoformat(time).timestamp(), content
    return Indexed(
        *(0, path, id, sha256(data), mode, len(data), changed, scope, entry.project),
        *(entry.type, entry.expires, entry.importance, entry.pinned, entry.signature),
        _section(entry, scope) if folder else "skills",
        terms.joined_terms(entry.text),
        body and terms.joined_terms(body),
        " ".join(filters),
        " ".join(keys_of_imported(entry.text) if entry.source else [key_of(entry.text)]),
        f"{entry.stated} {entry.source_file}" if entry.source and entry.stated else None,
    )


def _is_skill(ledger: Ledger, path: str) -> bool:
    outer = folders_above(path)[1:]
    is_nested = any(ledger.state(f"{folder}/{SKILL_FILE}") for folder in outer[:-1])
    return bool(outer) and path.endswith(f"/{SKILL_FILE}") and not is_nested


def _section(entry: Entry, scope: str) -> str | None:
    section = entry.traits.section
    if section in (None, "persona"):
        return section
    if entry.pinned:
        return "rules"
    if entry.signature:
        return "errors"
    return "profile" if section == "rules" and scope != memory.SHARED else section


def _is_pinned(skill: bytes) -> bool:
    header = split_frontmatter(skill.decode())[0] or ""
    return bool(re.search(r"""(?im)(?:^|[{,])\s*pinned:\s*["']?(?:true|yes)\b""", header))


def _announce(files: int) -> None:
    if files > _WORTH_SAYING:
        notify(f"Indexing {files:,} files. Later runs read only what has changed.")
