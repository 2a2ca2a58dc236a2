"""Erasing from the files that git tracks, and the commands that erase from its history."""

import os
import shlex
from dataclasses import replace

from refl.erase.subject import Subject
from refl.errors import ReflError
from refl.notices import notify
from refl.propose.workspace import Workspace
from refl.store import files, purges, receipts, signatures
from refl.store.change import Change


def redacted(workspace: Workspace, subject: Subject) -> list[Change]:
    """The approved changes that hold any of the subject, as they are to be from now on."""
    found = []
    for id in workspace.ledger.ids():
        change = workspace.ledger.load(id)
        new = subject.without(change)
        kept = tuple(file for file in change.files if file.path not in subject.paths)
        if kept != change.files or subject.is_in(change.summary):
            needed = {s.sha256 for file in kept for s in (file.before, file.after) if s}
            blobs = {digest: data for digest, data in change.blobs.items() if digest in needed}
            new = replace(new, files=kept, blobs=blobs, summary=purges.SUMMARY, lesson_keys=())
        if not kept:
            new = replace(new, evidence=(), warnings=(), session=None, reason=None)
            new = replace(new, evaluator=replace(new.evaluator, result=None), evaluation=None)
        if subject.has_session(change.session):
            new = replace(new, session=None)
        if new.reason and subject.is_in(new.reason):
            new = replace(new, reason=purges.SUMMARY)
        if new != change:
            found.append(replace(new, purged=True))
    return found


def contents(
    workspace: Workspace, subject: Subject, changes: list[Change], by: str
) -> dict[str, bytes | None]:
    """Each file that the purge's commit writes, or with None deletes."""
    root = workspace.root
    found: dict[str, bytes | None] = dict.fromkeys(sorted(subject.paths))
    signed = {}
    for change in changes:
        rendered = receipts.render(change)
        found |= rendered
        if not change.blobs:
            found[receipts.detail_path_of(change.id)] = None
        for file in (root / receipts.path_of(change.id)).parent.glob(f"{change.id}.*.sig"):
            found[file.relative_to(root).as_posix()] = None
            signed[change.id] = rendered[receipts.path_of(change.id)]
    if signed:
        found |= _signatures(workspace, signed)
    return found | purges.record([change.id for change in changes], by)


def history_commands(workspace: Workspace, paths: list[str], ids: list[str]) -> list[str]:
    """Run after the purge's commit. The list of blobs is kept in the git directory."""
    git = workspace.git
    blobs = git.past_blobs(paths)
    if not blobs:
        return []
    listing = git.own_path(f"refl/purged-{os.urandom(4).hex()}.txt")
    files.write(listing, "".join(f"{blob}\n" for blob in sorted(blobs)).encode())
    pattern = f"Refl-Id: ({'|'.join(ids)})"
    callback = f'return b"Purged\\n" if re.search(b"{pattern}", message) else message'
    words = ["--strip-blobs-with-ids", str(listing), "--message-callback", callback]
    return [shlex.join(["git", "-C", str(git.top()), "filter-repo", "--force", *words])]


def _signatures(workspace: Workspace, receipts_by_id: dict[str, bytes]) -> dict[str, bytes]:
    """The old ones were made over the words that are going."""
    try:
        if key := workspace.settings["signing_key"]:
            return signatures.sign(key, workspace.settings["id"], receipts_by_id)
    except ReflError as error:
        notify(str(error))
    notify("The purged receipts are unsigned now: a signer must run `refl verify --sign`.")
    return {}
