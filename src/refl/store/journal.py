"""Landing approved changes so that a crash at any point can be rolled forward.

The lock and the journal live in the git directory. Local state is writable by agents, and
whoever can write a journal can have its change committed by the next command.
"""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path

from refl.errors import BadInput, Conflict, Failed, ReflError, Unavailable
from refl.notices import notify
from refl.store import database_mark, files, locks, postgres, receipts, records, settings
from refl.store.change import Change
from refl.store.commit_message import commit_message
from refl.store.files import Content, FileState
from refl.store.git import Entries, Git
from refl.store.inbox import inbox_of
from refl.store.layout import FORMAT, MARKER, Layout
from refl.store.repository import common_dir, find_repository, require_repository
from refl.text import count

_LOCK_SECONDS = 120


@contextmanager
def locked(layout: Layout) -> Iterator[None]:
    """Be the only one who writes to git or decides. An interrupted approval is finished first."""
    journal = _journal_file(layout)
    journal.parent.mkdir(exist_ok=True)  # fails, as it should, if the git directory is gone
    busy = "Another refl command is holding the store"
    lock = common_dir(require_repository(layout.root)[1]) / "refl/lock"  # as there is one inbox
    # The kernel's comes first, so that those who wait on one machine hold no connections.
    with locks.holding(lock, _LOCK_SECONDS, busy), _across_machines(layout, busy):
        if journal.exists():
            _resume(layout, journal)
        yield


def can_lock(layout: Layout) -> bool:
    """Not outside a repository, or in a sandbox that keeps the git directory from being written."""
    found = find_repository(layout.root)
    return bool(found and os.access(common_dir(found[1]), os.W_OK))


def _across_machines(layout: Layout, busy: str) -> AbstractContextManager[None]:
    """A shared volume may not pass the kernel's locks on."""
    if _has_database(layout):
        return postgres.holding(layout, "git", _LOCK_SECONDS, busy)
    return nullcontext()


def _require_lock(layout: Layout) -> None:
    """If the database has restarted, another machine may have the lock by now."""
    if _has_database(layout):
        postgres.ping(layout)


def _has_database(layout: Layout) -> bool:
    """Only once it is set up can a store be known to one."""
    is_set_up = layout.database and (layout.root / MARKER).exists()
    return bool(is_set_up and settings.load(layout.root)["id"])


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


def owes_exports(layout: Layout) -> bool:
    """Whether something landed, and its command did not get as far as telling the agents."""
    return find_repository(layout.root) is not None and _own_file(layout, "unexported").exists()


@contextmanager
def exporting(layout: Layout) -> Iterator[None]:
    """Settles what is owed when it begins. What lands meanwhile stays owed."""
    mark = _own_file(layout, "unexported") if find_repository(layout.root) else None
    owed = _token_in(mark) if mark else None
    yield
    if mark and owed is not None and _token_in(mark) == owed:
        with suppress(OSError):  # in a read-only repository it stays owed
            mark.unlink()


class Batch:
    """Approved changes on their way into one commit. The caller holds the lock."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._receipt_files: dict[str, bytes] = {}
        self.changes: list[Change] = []

    def write(self, changes: Sequence[Change], receipt_files: Mapping[str, bytes]) -> None:
        """Put these in the work tree. If `commit` never comes, the next command does it."""
        ids = [change.id for change in (*self.changes, *changes)]
        # With `id`, an older refl can finish a single change too.
        named = {"id": ids[0]} if len(ids) == 1 else {"ids": ids}
        _begin(self._layout, self._receipt_files | dict(receipt_files), **named)
        self.changes += changes
        self._receipt_files |= receipt_files
        with self._explaining():
            _Landing(self._layout, changes, receipt_files).write()

    def commit(self) -> str:
        with self._explaining():
            landing = _Landing(self._layout, self.changes, self._receipt_files)
            return landing.finish(commit_message(self.changes))

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except (Failed, OSError) as error:
            mend = getattr(error, "next_step", "Put that right").removesuffix(", then try again.")
            if isinstance(error, Unavailable):
                mend = "Wait for the database"
            raise (Unavailable if isinstance(error, Unavailable) else Failed)(
                f"The {_name_of(self.changes)} was interrupted: {getattr(error, 'problem', error)}",
                f"{mend}; the next refl command then finishes it.",
            ) from None


def rewrite(layout: Layout, contents: Mapping[str, bytes | None], message: str, note: str) -> None:
    """Write a purge's receipts and delete its files, as one commit. The caller holds the lock.

    If it is interrupted, the command that finishes it shows the note.
    """
    _begin(layout, contents, id="", message=message, note=note)
    landing = _Landing(layout, (), contents)
    landing.write()
    landing.finish(message)


def _begin(layout: Layout, contents: Mapping[str, bytes | None], **fields: object) -> None:
    _require_lock(layout)
    texts = {path: data.decode() if data else None for path, data in contents.items()}
    record = {"format": FORMAT, "branch": Git(layout.root).branch(), "files": texts, **fields}
    files.write(_journal_file(layout), json.dumps(record).encode(), locked=True)


def _resume(layout: Layout, journal: Path) -> None:
    with records.reading(journal, "Delete it, then run `refl verify`."):
        record = records.load(journal.read_bytes(), journal)
        ids = [] if "message" in record else record.get("ids") or [record["id"]]
        branch = record["branch"]
        contents = {path: text and text.encode() for path, text in record["files"].items()}
        try:
            changes = [_change_in(contents, id) for id in ids]
        except BadInput:
            raise ValueError("its receipt does not match its hashes") from None
    git, what = Git(layout.root), _name_of(changes)
    if changes and (missed := database_mark.missed(layout)):  # they would stay pending there
        raise Conflict(f"The {what} was interrupted, and needs the database", missed.next_step)
    git.require_idle()
    if branch and branch != git.branch() and git.resolve(branch):
        name = branch.removeprefix("refs/heads/")
        raise Conflict(
            f"The {what} was interrupted on the branch {name}",
            f"Run `git switch {name}`; the next refl command then finishes it.",
        )
    landing = _Landing(layout, changes, contents)
    landing.write()
    landing.finish(commit_message(changes) if changes else record["message"])
    notify(f"Finished the interrupted {what}. {record.get('note', '')}".strip())


def _change_in(contents: Mapping[str, bytes], id: str) -> Change:
    return receipts.decode(
        id, contents[receipts.path_of(id)], contents[receipts.detail_path_of(id)]
    )


def _name_of(changes: Sequence[Change]) -> str:
    if not changes:
        return "purge"
    return f"approval of {changes[0].id if len(changes) == 1 else count(len(changes), 'change')}"


@dataclass
class _Landing:
    """The steps after the journal is written. Each can be run again."""

    layout: Layout
    changes: Sequence[Change]  # in the order of their approval; none for a purge
    contents: Mapping[str, bytes | None]  # receipts and signatures; None deletes a purged file

    def write(self) -> None:
        self.write_files()
        self.write_receipt()

    def finish(self, message: str) -> str:
        # The index comes before the branch. The other way round, a crash leaves the inverse
        # change staged, and the user's next commit undoes the approval.
        _require_lock(self.layout)
        entries = self.update_index()
        commit = self.commit_and_advance(entries, message)
        self.leave_inbox()
        _own_file(self.layout, "unexported").write_text(os.urandom(8).hex())
        _journal_file(self.layout).unlink()
        return commit

    def write_files(self) -> None:
        root = self.layout.root
        expected: dict[str, set[FileState | None]] = {}
        for change in self.changes:
            for file in change.files:
                expected.setdefault(file.path, set()).add(file.found)
        unwritten = {}
        for path, content in self._last_versions().items():
            # Any other state is the written one, or a hand edit since the crash: `verify` tells.
            if files.state(root, path) in expected[path] - {content.state if content else None}:
                unwritten[path] = content
        files.write_all(root, unwritten)

    def write_receipt(self) -> None:
        files.write_all(self.layout.root, self._receipt_contents())

    def update_index(self) -> Entries:
        return Git(self.layout.root).stage(self._receipt_contents() | self._last_versions())

    def commit_and_advance(self, entries: Entries, message: str) -> str:
        return Git(self.layout.root).commit_staged(entries, message)

    def leave_inbox(self) -> None:
        """From every shelf: a proposer takes no lock, and may have withdrawn one meanwhile."""
        with closing(inbox_of(self.layout)) as inbox:
            inbox.remove(*(change.id for change in self.changes))

    def _last_versions(self) -> dict[str, Content | None]:
        return {f.path: change.content(f.after) for change in self.changes for f in change.files}

    def _receipt_contents(self) -> dict[str, Content | None]:
        return {path: Content(data) if data else None for path, data in self.contents.items()}


def _token_in(mark: Path) -> bytes | None:
    try:
        return mark.read_bytes()
    except FileNotFoundError:
        return None


def _journal_file(layout: Layout) -> Path:
    return _own_file(layout, "journal").with_suffix(".json")


def _own_file(layout: Layout, name: str) -> Path:
    top, git_dir = require_repository(layout.root)
    store = files.sha256(bytes(layout.root.relative_to(top)))[:12]  # a repository may hold several
    return git_dir / "refl" / f"{name}-{store}"
