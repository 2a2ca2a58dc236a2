"""Landing an approved change so that a crash at any point can be rolled forward.

The lock and the journal live in the git directory. Local state is writable by agents, and
whoever can write a journal can have its change committed by the next command.
"""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from refl.errors import BadInput, Conflict, Failed, ReflError
from refl.notices import notify
from refl.store import files, locks, receipts, records
from refl.store.change import Change
from refl.store.commit_message import commit_message
from refl.store.files import Content
from refl.store.git import Entries, Git
from refl.store.inbox import Inbox
from refl.store.layout import FORMAT, Layout
from refl.store.repository import find_repository, require_repository

_LOCK_SECONDS = 120


@contextmanager
def locked(layout: Layout) -> Iterator[None]:
    """Hold the repository's kernel lock, with any interrupted approval finished first."""
    journal = _journal_file(layout)
    journal.parent.mkdir(exist_ok=True)  # fails, as it should, if the git directory is gone
    busy = "Another refl command is holding the store"
    with locks.holding(journal.with_name("lock"), _LOCK_SECONDS, busy):
        if journal.exists():
            _resume(layout, journal)
        yield


def recover(layout: Layout) -> None:
    """Finish an interrupted approval. For readers, who carry on if that is not possible yet."""
    if interrupted(layout):
        try:
            with locked(layout):
                pass
        except (ReflError, OSError) as error:
            notify(f"An interrupted approval is still unfinished: {error}")


def interrupted(layout: Layout) -> bool:
    return find_repository(layout.root) is not None and _journal_file(layout).exists()


def land(layout: Layout, change: Change, receipt_files: Mapping[str, bytes]) -> str:
    """Write and commit an approved change, and return the commit. The caller holds the lock."""
    _begin(layout, receipt_files, id=change.id)
    try:
        return _Landing(layout, change, receipt_files, commit_message([change])).run()
    except (Failed, OSError) as error:
        mend = getattr(error, "next_step", "Put that right").removesuffix(", then try again.")
        raise Failed(
            f"The approval of {change.id} was interrupted: {getattr(error, 'problem', error)}",
            f"{mend}; the next refl command then finishes it.",
        ) from None


def rewrite(layout: Layout, contents: Mapping[str, bytes | None], message: str) -> None:
    """Write a purge's receipts and delete its files, as one commit. The caller holds the lock."""
    _begin(layout, contents, id="", message=message)
    _Landing(layout, None, contents, message).run()


def _begin(layout: Layout, contents: Mapping[str, bytes | None], **fields: str) -> None:
    texts = {path: data.decode() if data else None for path, data in contents.items()}
    record = {"format": FORMAT, "branch": Git(layout.root).branch(), "files": texts, **fields}
    files.write(_journal_file(layout), json.dumps(record).encode(), locked=True)


def _resume(layout: Layout, journal: Path) -> None:
    with records.reading(journal, "Delete it, then run `refl verify`."):
        record = records.load(journal.read_bytes(), journal)
        id, branch = record["id"], record["branch"]
        contents = {path: text and text.encode() for path, text in record["files"].items()}
        own, change = (receipts.path_of(id), receipts.detail_path_of(id)), None
        try:
            if "message" not in record:
                change = receipts.decode(id, *(contents[path] for path in own))
        except BadInput:
            raise ValueError("its receipt does not match its hashes") from None
    git, what = Git(layout.root), f"approval of {id}" if change else "purge"
    git.require_idle()
    if branch and branch != git.branch() and git.resolve(branch):
        name = branch.removeprefix("refs/heads/")
        raise Conflict(
            f"The {what} was interrupted on the branch {name}",
            f"Run `git switch {name}`; the next refl command then finishes it.",
        )
    _Landing(
        layout, change, contents, commit_message([change]) if change else record["message"]
    ).run()
    notify(f"Finished the interrupted {what}.")


@dataclass
class _Landing:
    """The steps after the journal is written. Each can be run again."""

    layout: Layout
    change: Change | None  # None for a purge
    contents: Mapping[str, bytes | None]  # receipts and signatures; None deletes a purged file
    message: str

    def run(self) -> str:
        self.write_files()
        self.write_receipt()
        # The index comes before the branch. The other way round, a crash leaves the inverse
        # change staged, and the user's next commit undoes the approval.
        entries = self.update_index()
        commit = self.commit_and_advance(entries)
        self.leave_inbox()
        _journal_file(self.layout).unlink()
        return commit

    def write_files(self) -> None:
        if not self.change:
            return
        root = self.layout.root
        for file in sorted(self.change.files, key=lambda file: file.after is not None):
            if file.found == file.after or files.state(root, file.path) != file.found:
                continue  # already written, or edited by hand since the crash: `verify` tells
            self._put(file.path, self.change.content(file.after))

    def write_receipt(self) -> None:
        for path, data in self.contents.items():
            self._put(path, Content(data) if data else None)

    def update_index(self) -> Entries:
        contents = {path: Content(data) if data else None for path, data in self.contents.items()}
        if self.change:
            contents |= {path: after for path, (_, after) in self.change.edits().items()}
        return Git(self.layout.root).stage(contents)

    def commit_and_advance(self, entries: Entries) -> str:
        return Git(self.layout.root).commit_staged(entries, self.message)

    def leave_inbox(self) -> None:
        if self.change:
            Inbox(self.layout).discard(self.change.id)

    def _put(self, path: str, content: Content | None) -> None:
        if content:
            files.write(self.layout.root / path, content.data, content.mode, locked=True)
        else:
            files.remove(self.layout.root, path)


def _journal_file(layout: Layout) -> Path:
    top, git_dir = require_repository(layout.root)
    store = files.sha256(bytes(layout.root.relative_to(top)))[:12]  # a repository may hold several
    return git_dir / "refl" / f"journal-{store}.json"
