"""Why an entry that is about to be served may be out of date.

A name that is on disk costs a stat. For any other, git is asked once and the answer is kept in the
search index, which a purge drops.
"""

import json
import os
import sqlite3
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

from refl.notices import notify
from refl.recall.anchors.disk import Anchor, Disk, work_tree_for
from refl.recall.anchors.names import PATH, Name, mentions
from refl.recall.query import View
from refl.recall.table import Indexed
from refl.store.database import record, recorded, transaction
from refl.store.layout import Layout
from refl.store.ledger import Ledger
from refl.text import one_line, visible

if TYPE_CHECKING:
    from refl.recall.anchors.findings import Checker, Finding

_SECONDS_FOR_GIT = 2.0  # in one call, since an agent is waiting; the next call goes on from there
_MOST_REASONS = 3


class Doubts:
    """For one store, during one call."""

    def __init__(self, layout: Layout, ledger: Ledger, db: sqlite3.Connection, view: View) -> None:
        self._layout, self._ledger, self._db, self._view = layout, ledger, db, view
        self._disks: dict[str | None, Disk | None] = {}
        self._checkers: dict[Disk, Checker] = {}
        self._seconds_left: float | None = _SECONDS_FOR_GIT

    def about(self, entry: Indexed, text: str) -> str | None:
        return self.unstated(entry) or self._about_names(entry, text)

    def unstated(self, entry: Indexed) -> str | None:
        """If it was imported from an instruction file that has lost the rule."""
        if not entry.source:
            return None
        from refl.recall.already_read import is_still_stated

        name, disk = entry.source.partition(" ")[2], self.disk_for(entry)
        top = disk.top if disk else self._layout.root if name.startswith("~/") else None
        if not top or is_still_stated(self._db, entry, top):
            return None
        return f"{visible(one_line(name, 200))} no longer says it"

    def _about_names(self, entry: Indexed, text: str) -> str | None:
        if not (names := self.names_in(entry, text)) or not (disk := self.disk_for(entry)):
            return None
        known = {name: self._known(disk, entry, name) for name in names}
        if (unknown := [name for name in names if known[name] is None]) and self._has_time():
            started = time.monotonic()
            known |= {each.name: each.why for each in self.check(entry, unknown)}
            self._seconds_left = (self._seconds_left or 0) - (time.monotonic() - started)
        reasons = list(filter(None, known.values()))
        more = [f"and {len(reasons) - _MOST_REASONS} more"] if reasons[_MOST_REASONS:] else []
        return "; ".join(reasons[:_MOST_REASONS] + more) or None

    def names_in(self, entry: Indexed, text: str) -> list[Name]:
        """A skill's are those in its instructions, but for its own files."""
        body = text.partition("\n")[2] if entry.is_skill else text
        names = list(dict.fromkeys(each.name for each in mentions(body)))
        if not entry.is_skill:
            return names
        folder = (self._layout.root / entry.path).parent
        return [n for n in names if n.kind != PATH or not os.path.lexists(folder / n.word)]

    def disk_for(self, entry: Indexed) -> Disk | None:
        if entry.project not in self._disks:
            self._disks[entry.project] = work_tree_for(entry.project, self._view)
        return self._disks[entry.project]

    def check(self, entry: Indexed, names: list[Name]) -> list["Finding"]:
        """Ask git, whatever is cached."""
        from refl.recall.anchors.approvals import body_of
        from refl.recall.anchors.findings import Checker

        disk, content = self.disk_for(entry), self._ledger.content(entry.path)
        if not disk or not content:
            return []
        if disk not in self._checkers:
            self._checkers[disk] = Checker(self._layout, self._ledger, disk)
        found = list(self._checkers[disk].check(entry.path, body_of(content.data), names))
        self._keep(disk, entry, found)
        return found

    def _known(self, disk: Disk, entry: Indexed, name: Name) -> str | None:
        """The reason, or "" if there is none. None if git must be asked."""
        if kept := recorded(self._db, _key(disk, entry, name)):
            why, until, stamp, was, now = json.loads(kept)
            if why and disk.has(Anchor(*was)):
                return ""
            is_current = stamp == _stamp(disk, until)
            if is_current and (until == "commit" or not now or disk.has(Anchor(*now))):
                return "" if why and disk.has(Anchor.at_top(name)) else str(why)
        return "" if disk.has(Anchor.at_top(name)) else None

    def _keep(self, disk: Disk, entry: Indexed, found: Iterable["Finding"]) -> None:
        with suppress(sqlite3.OperationalError), transaction(self._db):  # state may be read-only
            for each in found:
                value = [each.why or "", each.until, _stamp(disk, each.until), each.was, each.now]
                record(self._db, _key(disk, entry, each.name), json.dumps(value))

    def _has_time(self) -> bool:
        if self._seconds_left is not None and self._seconds_left <= 0:
            notify(
                "Some entries are not yet checked against the project. `refl curate` checks all."
            )
            self._seconds_left = None
        return self._seconds_left is not None


def _key(disk: Disk, entry: Indexed, name: Name) -> str:
    return json.dumps(["anchor", str(disk.top), entry.id, entry.sha256, entry.changed, *name])


def _stamp(disk: Disk, until: str) -> str:
    return "" if until == "ever" else disk.branch_stamp if until == "branch" else disk.commit_stamp
