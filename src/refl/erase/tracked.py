"""Erasing from the files that git tracks, and the commands that erase from its history."""

import json
import os
import shlex
from dataclasses import replace

from refl.erase.subject import Subject
from refl.errors import ReflError
from refl.notices import notify
from refl.propose.workspace import Workspace
from refl.store import files, purges, receipts, signatures
from refl.store.change import Change
from refl.store.layout import CONTENT_FOLDERS, RECEIPTS
from refl.store.ledger import Ledger
from refl.store.ledger_owners import not_of_users
from refl.store.paths import SKILL_FILE


def redacted(workspace: Workspace, subject: Subject) -> list[Change]:
    """The approved changes that hold any of the subject, as they are to be from now on."""
    found = []
    for id in _may_hold(workspace.ledger, subject):
        change = workspace.ledger.load(id)
        new = subject.without(change)
        kept = tuple(file for file in change.files if file.path not in subject.paths)
        is_in_summary = subject.is_in(change.summary) and not subject.spares_change(change)
        if kept != change.files or is_in_summary:
            needed = {s.sha256 for file in kept for s in (file.before, file.after) if s}
            blobs = {digest: data for digest, data in change.blobs.items() if digest in needed}
            new = replace(new, files=kept, blobs=blobs, summary=purges.SUMMARY)
            new = replace(new, lesson_keys=(), upstream=None)
        if not kept:
            new = replace(new, evidence=(), warnings=(), session=None, reason=None)
            new = replace(new, evaluator=replace(new.evaluator, result=None), evaluation=None)
        if subject.has_session_of(change):
            new = replace(new, session=None)
        if new.reason and subject.is_in_reason(new.reason):
            new = replace(new, reason=purges.SUMMARY)
        if new != change:
            found.append(replace(new, purged=True))
    return found


def _may_hold(ledger: Ledger, subject: Subject) -> list[str]:
    """Of a user who is spared, only the reason for an approval can have the subject's words."""
    if not subject.folder:
        return ledger.ids()
    with_reasons = ledger.linked("approved with", "reason")
    ids = {*ledger.touching(subject.folder), *not_of_users(ledger), *with_reasons}
    return sorted(sorted(ids), key=ledger.approved_at, reverse=True)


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


def branches_with(workspace: Workspace, subject: Subject) -> list[str]:
    """The other local branches that hold some of the subject, where a purge does not reach."""
    # Receipts name their files and their session, so one search of contents finds all of these.
    clues = {json.dumps(path, ensure_ascii=False) for path in subject.paths}
    if subject.is_whole_user:
        clues.add(f'"{subject.folder}/')
    elif not subject.folder:
        clues |= subject.texts
        clues |= {f'"session": {json.dumps(id, ensure_ascii=False)}' for id in subject.sessions}
    return workspace.git.other_branches_with(clues, RECEIPTS, *CONTENT_FOLDERS)


def branches_naming(workspace: Workspace, target: str) -> list[str]:
    """The other local branches with a change of this id, or a skill or file of this name."""
    clues = f'"id": "{target}', f'/{target}/{SKILL_FILE}"', f'"path": "{target}"'
    return workspace.git.other_branches_with(clues if target.strip() else (), RECEIPTS)


def history_commands(
    workspace: Workspace, contents: dict[str, bytes | None], ids: list[str]
) -> list[str]:
    """For after the commit of these contents. The list of blobs is kept in the git directory."""
    git = workspace.git
    blobs = git.past_blobs(contents)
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
