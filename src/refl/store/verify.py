"""Checks that every file is what its newest receipt says, trusting no cache and no git status."""

import shlex
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from refl.errors import BadInput
from refl.store import files, receipts
from refl.store.change import Change
from refl.store.files import LINK, FileState
from refl.store.git import Git, object_id
from refl.store.layout import CONTENT_FOLDERS, RECEIPTS
from refl.store.paths import refusal


@dataclass(frozen=True)
class Problem:
    kind: str
    path: str
    message: str

    def to_json(self) -> dict[str, Any]:
        return vars(self)


@dataclass(frozen=True)
class Verification:
    problems: list[Problem]
    files: int
    receipts: int
    notes: list[Problem] = field(default_factory=list)  # worth a look, and no failure
    signers: dict[str, int] | None = None  # how many receipts each signed; None if not checked

    @property
    def ok(self) -> bool:
        return not self.problems

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"ok": self.ok}


def verify(root: Path) -> Verification:
    problems, changes = [], []
    for id in sorted(receipts.ids(root)):
        try:
            changes.append(replace(receipts.load(root, id), blobs={}, evidence=()))
        except BadInput as error:
            problems.append(Problem("damaged-receipt", receipts.path_of(id), str(error)))
            with suppress(BadInput):  # only its detail file may be damaged
                changes.append(receipts.load(root, id, detail=False))
    approved, chain_problems = follow_chains(changes)
    merged = {problem.path for problem in chain_problems if problem.kind == "diverged"}
    problems += chain_problems + [p for p in hand_edits(root, approved) if p.path not in merged]
    reported = {problem.path for problem in problems}
    problems += _uncommitted(root, reported)
    return Verification(problems, len(approved), len(changes))


def hand_edits(root: Path, approved: Mapping[str, FileState]) -> list[Problem]:
    """Every difference between the files on disk and their approved states."""
    on_disk = {path for folder in CONTENT_FOLDERS for path in files.walk(root, folder)}
    problems = []
    for path in sorted(on_disk | approved.keys()):
        state, expected = files.state(root, path), approved.get(path)
        if state != expected:
            kind, what, next_step = difference(path, state, expected)
            next_step = next_step or f"Stage that with `refl adopt {shlex.quote(path)}`, or undo it"
            problems.append(Problem(kind, path, f"{path} {what}. {next_step}."))
    return problems


def difference(
    path: str, state: FileState | None, expected: FileState | None
) -> tuple[str, str, str | None]:
    """The kind of a hand edit, its description, and what to do if it cannot be adopted."""
    if state is None:
        return "missing", "was deleted by hand", None
    if state.mode == LINK:
        return "link", "is a link or a special file", "Remove it"
    if expected:
        is_mode = state.sha256 == expected.sha256
        return "modified", "had its mode changed by hand" if is_mode else "was edited by hand", None
    if refusal(path):
        return "refused", "has a name that cannot be approved", "Remove it"
    if files.is_bytecode(path):
        return "bytecode", "is unreviewed Python bytecode", "Delete it"
    return "unapproved", "was never approved", None


def follow_chains(changes: list[Change]) -> tuple[dict[str, FileState], list[Problem]]:
    """The approved state of each file, and where the receipts do not add up."""
    afters: dict[str, dict[str, FileState | None]] = defaultdict(dict)
    for change in sorted(changes, key=lambda each: each.approval.time if each.approval else ""):
        for file in change.files:
            afters[file.path][change.id] = file.after
    problems, followed = [], set()
    for change in changes:
        assert change.approval
        for file in change.files:
            previous, known = change.approval.previous[file.path], afters[file.path]
            followed |= {(file.path, id) for id in previous}
            starts = [known[id] for id in previous if id in known] if previous else [None]
            if file.before not in starts or not known.keys() >= set(previous):
                message = (
                    f"{change.id} changed {file.path} from a state that no receipt explains. "
                    f"Restore the missing receipt from git: see `git log -- {RECEIPTS}`."
                )
                problems.append(Problem("broken-chain", file.path, message))
    approved = {}
    for path, states in afters.items():
        heads = [id for id in states if (path, id) not in followed]
        if len({states[id] for id in heads}) > 1:
            message = (
                f"{path} was changed separately by {' and '.join(heads)}. "
                f"Stage the merged file with `refl adopt {shlex.quote(path)}`."
            )
            problems.append(Problem("diverged", path, message))
        if heads and (newest := states[heads[-1]]):
            approved[path] = newest
    return approved, problems


def _uncommitted(root: Path, reported: set[str]) -> Iterator[Problem]:
    """A clone gets HEAD, so HEAD must hold the same receipts and files as the disk."""
    git, folders = Git(root), (*CONTENT_FOLDERS, RECEIPTS)
    committed = git.tree("HEAD", *folders) if git.resolve("HEAD") else {}
    on_disk = {path for folder in folders for path in files.walk(root, folder)}
    for path in sorted((on_disk | committed.keys()) - reported):
        content, entry = files.read(root, path), committed.get(path)
        if not content or not entry or entry != (content.mode, object_id(content.data, entry[1])):
            message = f"{path} differs from the last commit. See `git diff HEAD -- {path}`."
            yield Problem("uncommitted", path, message)
        elif path not in on_disk:
            # A file manager's litter is passed over on disk, but in git it reaches every clone.
            message = f"{path} cannot be approved. Run `git rm --cached {shlex.quote(path)}`."
            yield Problem("refused", path, message)
