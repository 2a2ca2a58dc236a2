"""Landing an approved change so that a crash at any point can be rolled forward.

The lock and the journal live in the git directory. Local state is writable by agents, and
whoever can write a journal can have its change committed by the next command.
"""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from refl.errors import BadInput, Conflict, Failed, ReflError
from refl.notices import notify
from refl.store import files, receipts, records
from refl.store.change import Change
from refl.store.files import Content
from refl.store.git import Entries, Git
from refl.store.inbox import Inbox
from refl.store.layout import FORMAT, Layout
from refl.store.repository import find_repository
from refl.text import one_line, visible

_LOCK_SECONDS = 120


@contextmanager
def locked(layout: Layout) -> Iterator[None]:
    """Hold the repository's kernel lock, with any interrupted approval finished first."""
    from filelock import FileLock, Timeout  # slow to import; only writers need it

    journal = _journal_file(layout)
    if journal is None:
        raise BadInput(
            f"{layout.root} is not in a git repository", f"Run `refl init {layout.root}`."
        )
    journal.parent.mkdir(exist_ok=True)
    lock = FileLock(journal.with_name("lock"))
    try:
        lock.acquire(timeout=_LOCK_SECONDS)
    except Timeout:
        raise Failed(
            "Another refl command is holding the store", "Let it end, then try again."
        ) from None
    try:
        if journal.exists():
            _resume(layout, journal)
        yield
    finally:
        lock.release()


def recover(layout: Layout) -> None:
    """Finish an interrupted approval. For readers, who carry on if that is not possible yet."""
    if interrupted(layout):
        try:
            with locked(layout):
                pass
        except (ReflError, OSError) as error:
            notify(f"An interrupted approval is still unfinished: {error}")


def interrupted(layout: Layout) -> bool:
    journal = _journal_file(layout)
    return journal is not None and journal.exists()


def land(layout: Layout, change: Change, signatures: Mapping[str, bytes]) -> str:
    """Write and commit an approved change, and return the commit. The caller holds the lock."""
    git, journal = Git(layout.root), _journal_file(layout)
    assert journal
    receipt_files = {**signatures, **receipts.render(change)}
    texts = {path: data.decode() for path, data in receipt_files.items()}
    record = {"format": FORMAT, "branch": git.branch(), "id": change.id, "files": texts}
    files.write(journal, json.dumps(record).encode(), locked=True)
    try:
        return _Landing(layout, change, receipt_files, journal).run()
    except (Failed, OSError) as error:
        mend = getattr(error, "next_step", "Put that right").removesuffix(", then try again.")
        raise Failed(
            f"The approval of {change.id} was interrupted: {getattr(error, 'problem', error)}",
            f"{mend}; the next refl command then finishes it.",
        ) from None


def rewrite(layout: Layout, contents: Mapping[str, bytes | None], message: str) -> None:
    """Write a purge's receipts and delete its files, as one commit. The caller holds the lock."""
    journal = _journal_file(layout)
    assert journal
    texts = {path: data and data.decode() for path, data in contents.items()}
    branch = Git(layout.root).branch()
    record = {"format": FORMAT, "branch": branch, "id": "", "files": texts, "message": message}
    files.write(journal, json.dumps(record).encode(), locked=True)
    _rewrite(layout, contents, message, journal)


def _rewrite(
    layout: Layout, contents: Mapping[str, bytes | None], message: str, journal: Path
) -> None:
    for path, data in contents.items():
        if data:
            files.write(layout.root / path, data, locked=True)
        else:
            files.remove(layout.root, path)
    Git(layout.root).commit({p: Content(d) if d else None for p, d in contents.items()}, message)
    journal.unlink()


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
    if change:
        _Landing(layout, change, contents, journal).run()
    else:
        _rewrite(layout, contents, record["message"], journal)
    notify(f"Finished the interrupted {what}.")


class _Landing:
    """The steps after the journal is written. Each can be run again."""

    def __init__(
        self, layout: Layout, change: Change, receipt_files: dict[str, bytes], journal: Path
    ) -> None:
        self.layout, self.change, self.journal = layout, change, journal
        self.receipt_files = receipt_files
        self.git = Git(layout.root)
        self.entries: Entries = {}
        self.commit = ""

    def run(self) -> str:
        # The index comes before the branch. The other way round, a crash leaves the inverse
        # change staged, and the user's next commit undoes the approval.
        steps: list[Callable[[], None]] = [
            self.write_files,
            self.write_receipt,
            self.update_index,
            self.commit_and_advance,
            self.leave_inbox,
            self.journal.unlink,
        ]
        for step in steps:
            step()
        return self.commit

    def write_files(self) -> None:
        root = self.layout.root
        for file in sorted(self.change.files, key=lambda file: file.after is not None):
            if file.found == file.after or files.state(root, file.path) != file.found:
                continue  # already written, or edited by hand since the crash: `verify` tells
            if content := self.change.content(file.after):
                files.write(root / file.path, content.data, content.mode, locked=True)
            else:
                files.remove(root, file.path)

    def write_receipt(self) -> None:
        for path, data in self.receipt_files.items():
            files.write(self.layout.root / path, data, locked=True)

    def update_index(self) -> None:
        contents = {file.path: self.change.content(file.after) for file in self.change.files}
        contents |= {path: Content(data) for path, data in self.receipt_files.items()}
        self.entries = self.git.store_objects(contents)
        self.git.stage(self.entries)

    def commit_and_advance(self) -> None:
        while True:
            self.commit, parent = self.git.build_commit(self.entries, _message(self.change))
            if self.git.advance(self.commit, parent):
                return

    def leave_inbox(self) -> None:
        Inbox(self.layout).discard(self.change.id)


def _message(change: Change) -> str:
    evaluator = change.evaluator
    trailers = [
        ("Id", change.id),
        ("Sha256", change.sha256),
        ("Author", change.author),
        ("Evaluator", " ".join(filter(None, (evaluator.kind, evaluator.name)))),
        ("Reviewer", change.reviewer),
        ("Session", change.session),
        *(("Reverts", id) for id in change.reverts_all),
    ]
    lines = [one_line(f"{change.kind}: {change.summary}", 72), ""]
    lines += [f"Refl-{key}: {one_line(value)}" for key, value in trailers if value]
    return "".join(f"{visible(line)}\n" for line in lines)


def _journal_file(layout: Layout) -> Path | None:
    repository = find_repository(layout.root)
    if repository is None:
        return None
    top, git_dir = repository
    store = files.sha256(bytes(layout.root.relative_to(top)))[:12]  # a repository may hold several
    return git_dir / "refl" / f"journal-{store}.json"
