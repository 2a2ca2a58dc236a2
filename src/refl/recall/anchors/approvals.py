"""What a project was like when an entry was approved.

It is noted at approval, outside git. In another clone, and for older entries, history must tell.
"""

from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

from refl.errors import ReflError
from refl.notices import notify
from refl.recall import counts
from refl.recall.anchors.disk import Anchor, Disk, work_tree_for
from refl.recall.anchors.names import Name, mentions
from refl.recall.anchors.past import Past
from refl.recall.counts import ApprovalNote
from refl.recall.query import View
from refl.store import receipts
from refl.store.change import Change
from refl.store.entry import read_entry
from refl.store.files import path_below
from refl.store.git import Git
from refl.store.layout import Layout
from refl.store.ledger import Ledger
from refl.store.paths import SKILL_FILE, is_memory
from refl.text import split_frontmatter

REWORDING = "curator/reword"
_LONGEST_APPROVAL = 60  # seconds from a receipt's time to its commit's


class Moment(NamedTuple):
    commits: list[str]  # what is in any of these existed
    on_disk: frozenset[Name] = frozenset()  # and these, committed or not
    is_exact: bool = True  # else another branch may give another answer
    is_cut_off: bool = False  # by a shallow clone


def note(layout: Layout, approved: Sequence[Change], folder: Path) -> None:
    """Commits cannot tell what was not yet committed or pulled, nor the order within a second."""
    view, notes = View(layout.root, None, folder), []
    disks: dict[str | None, tuple[Disk | None, str | None]] = {}
    try:
        for change in approved:
            for path, (_, new) in change.edits().items():
                is_entry = is_memory(path) or path.endswith(f"/{SKILL_FILE}")
                if not (new and is_entry and (named := mentions(body_of(new.data)))):
                    continue
                scope = read_entry(new.data, path).project if is_memory(path) else None
                if scope not in disks:
                    disk = work_tree_for(scope, view)
                    disks[scope] = disk, Git(disk.top).resolve("HEAD") if disk else None
                disk, head = disks[scope]
                if disk:
                    starts = [each.start for each in named if disk.has(Anchor.at_top(each.name))]
                    notes.append(ApprovalNote(change.id, new.state.sha256, head, starts))
        if notes:
            counts.of(layout).note_approvals(notes)
    except (OSError, ReflError) as error:
        notify(f"What the approved entries name was not noted, so git's history must tell: {error}")


def body_of(data: bytes) -> str:
    return split_frontmatter(data.decode(errors="replace"))[1].strip()


class Approvals:
    """Of one store's entries, in one project."""

    def __init__(self, layout: Layout, ledger: Ledger, disk: Disk, past: Past) -> None:
        self._layout, self._ledger, self._disk, self._past = layout, ledger, disk, past
        self._counts = counts.of(layout)

    def moments(self, path: str, text: str) -> Iterator[Moment]:
        """When these words were approved, newest first. A pin or a rollback keeps their anchors."""
        texts = {text}
        for change in map(self._ledger.load, reversed(self._ledger.history(path))):
            file = next(each for each in change.files if each.path == path)
            if not file.after:
                continue
            data = change.blobs.get(file.after.sha256)  # none if the receipt's detail is gone
            if (said := text if data is None else body_of(data)) not in texts:
                continue
            yield self._noted(change.id, file.after.sha256, said) or self._derived(change.id)
            if change.evaluator.name == REWORDING and file.before and change.blobs:
                texts.add(body_of(change.blobs[file.before.sha256]))

    def _noted(self, id: str, sha256: str, text: str) -> Moment | None:
        notes = {each.sha256: each for each in self._counts.approval_notes(id)}
        if sha256 not in notes:
            return None
        _, _, head, starts = notes[sha256]
        on_disk = frozenset(each.name for each in mentions(text) if each.start in starts)
        if head and not (head := self._past.git.resolve(head)):  # rebased, and then pruned
            return self._derived(id)._replace(on_disk=on_disk)
        return Moment([head] if head else [], on_disk)

    def _derived(self, id: str) -> Moment:
        if not self._past.head:
            return Moment([], is_exact=False)
        time = int(datetime.fromisoformat(self._ledger.approved_at(id)).timestamp())
        receipt = path_below(self._disk.top, self._layout.root / receipts.path_of(id))
        adding = self._past.git.adding_commits([receipt], 1) if receipt else {}
        commits: list[str] = []
        for commit in self._past.git.commits("-1", *adding.values()) if adding else ():
            is_as_made = f"\nRefl-Id: {id}\n" in commit.message
            if is_as_made and commit.time - time <= _LONGEST_APPROVAL:
                return Moment([commit.id])
            commits = [commit.id, *commit.parents[:1]]  # a squash may hold the rename too
        # Git counts whole seconds, so that second's commits all count, and the one before them.
        same, before = self._checked_out(time) if not receipt else ([], [])
        if not before:
            same, before = self._on_this_branch(time)
        is_cut_off = bool(self._disk.shallow_ends) and not before
        return Moment([*commits, *same, *before], is_exact=False, is_cut_off=is_cut_off)

    def _checked_out(self, time: int) -> tuple[list[str], list[str]]:
        visited = self._past.checked_out
        before = [id for since, id in visited if since < time]
        return [id for since, id in visited if since == time], before[:1]

    def _on_this_branch(self, time: int) -> tuple[list[str], list[str]]:
        log = partial(self._past.git.commits, "--first-parent", "HEAD")
        same = log(f"--max-age={time}", f"--min-age={time}")
        return [e.id for e in same], [e.id for e in log("-1", f"--min-age={time - 1}")]
