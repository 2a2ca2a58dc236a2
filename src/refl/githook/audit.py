"""`verify` as CI needs it: against a base revision, and against a list of allowed signers."""

import os
from collections import Counter
from dataclasses import replace
from pathlib import Path

from refl.errors import BadInput, Failed
from refl.githook import additions
from refl.propose.workspace import Workspace
from refl.store import receipts, signatures
from refl.store.git import Git
from refl.store.layout import MARKER
from refl.store.paths import folders_above
from refl.store.snapshot import Snapshot
from refl.store.verify import Problem, Verification, verify


def audit(workspace: Workspace, base: str | None, allowed_signers: Path | None) -> Verification:
    report = verify(workspace.root)
    if base is not None:
        report = _against_base(workspace.git, report, base)
    if allowed_signers is not None:
        report = _with_signers(workspace, report, _allowed(workspace.git, allowed_signers, base))
    return report


def _against_base(git: Git, report: Verification, base: str) -> Verification:
    tree, commit = _tree_of(git, base), git.resolve(base)
    # What the base gained since this branch left it is not something that the branch removed.
    fork = git.merge_base(commit) if commit else None
    old, new = (Snapshot(git, git.tree(revision)) for revision in (fork or tree, "HEAD"))
    name = base.removesuffix("^{tree}")
    problems, notes = additions.lost_receipts(old, new, name)
    notes += additions.changed_settings(old, new, name)
    if MARKER not in old.entries:
        notes.append(Problem("new-store", MARKER, f"{name} has no store here to compare with."))
    if commit and not fork and any(each.kind == "removed-receipt" for each in problems):
        message = (
            f"This clone has no commit in common with {name}. If the branch is only behind it, "
            "merge it, or give the commit that the branch started from."
        )
        notes.append(Problem("no-merge-base", ".", message))
    return replace(report, problems=report.problems + problems, notes=report.notes + notes)


def _tree_of(git: Git, base: str) -> str:
    tree = git.resolve(base, "tree") if base else None
    if tree is None:
        raise Failed(
            f"This clone does not have the base {base!r}",
            "Run `git fetch --depth=1 origin REF`, then give `--base FETCH_HEAD`.",
        )
    return tree


def _allowed(git: Git, file: Path, base: str | None) -> bytes:
    """A list that the repository tracks is read from the base, so a branch cannot add its own."""
    top, file = git.top(), Path(os.path.abspath(file.expanduser()))
    # Links inside the repository are the branch's to set, so only the way to its top is resolved.
    above = next((each for each in reversed(file.parents) if each.resolve() == top), None)
    if base is not None and above:
        path, whole = file.relative_to(above).as_posix(), Git(top)
        then = Snapshot(whole, whole.tree(_tree_of(git, base), path)).read([path])
        if path in then and then[path].data:
            return then[path].data
        if then or whole.tree("HEAD").keys() & {path, *folders_above(path)}:
            raise BadInput(
                f"{base} has no signers in {path}, and a branch cannot supply its own",
                "Merge that file first, or keep it outside the repository.",
            )
    if not file.is_file():
        raise BadInput(f"{file} is not a file", "Write one `NAME KEY` a line, as for ssh-keygen.")
    return file.read_bytes()


def _with_signers(workspace: Workspace, report: Verification, allowed: bytes) -> Verification:
    root, damaged = workspace.root, {each.path for each in report.problems}
    ids = [id for id in receipts.ids(root) if receipts.path_of(id) not in damaged]
    signers, problems = signatures.signers(root, workspace.settings["id"], ids, allowed), []
    for id in (id for id, signer in signers.items() if signer is None):
        kind, what = "unsigned", "is not signed"
        if signatures.of_receipt(root, id):
            kind, what = "bad-signature", "has no valid signature from an allowed signer"
        message = f"{id} {what}. If `refl show {id}` is right, a signer can add --sign to this."
        problems.append(Problem(kind, receipts.path_of(id), message))
    return replace(
        report,
        problems=report.problems + problems,
        signers=dict(Counter(filter(None, signers.values()))),
    )
