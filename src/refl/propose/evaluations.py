"""Keeping what `refl eval` found, and the policy that asks for a pass.

Results are kept in the git directory, like the journal. Whoever can propose can write anything
into an inbox file, so an evaluator that stands there is only ever a claim.
"""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from refl.errors import BadInput
from refl.propose.checks import skill_files_after
from refl.propose.workspace import Workspace
from refl.store import files, records
from refl.store.change import Change, Flag
from refl.store.evaluation import Evaluation
from refl.store.layout import FORMAT
from refl.store.paths import CHECKS_FILE, skill_folder

RULE = "evaluation-required"


def save(workspace: Workspace, evaluation: Evaluation) -> None:
    file = _file(workspace, evaluation.sha256)
    if file is None:
        raise FileNotFoundError(f"{workspace.root} is not in a git repository")
    files.write(file, records.dump({"format": FORMAT} | evaluation.to_json()))
    workspace.evaluated.add(evaluation.sha256)


def discard(workspace: Workspace, change: Change) -> None:
    if file := _file(workspace, change.sha256):
        with suppress(OSError):
            file.unlink()


def attached(workspace: Workspace, change: Change) -> Change:
    """The pending change with its result, if that still holds."""
    file = _file(workspace, change.sha256) if change.sha256 in workspace.evaluated else None
    if file is None:
        return change
    try:
        with records.reading(file, ""):
            found = records.parse_evaluation(records.load(file.read_bytes(), file), change)
    except BadInput:
        found = None
    if found and found.base == base_of(workspace, change):
        names = ", ".join(f"{t.name} ({t.origin})" for t in found.trials if not t.after)
        failed = [] if found.passed else [f"its evaluation failed: {names}"]
        return replace(change.evaluated(found), warnings=(*failed, *change.warnings))
    note = f"its evaluation is out of date; run `refl eval {change.id}` again"
    return replace(change, warnings=(note, *change.warnings))


def under_policy(workspace: Workspace, change: Change) -> Change:
    """With its result, and a blocking finding if the store asks for a pass that it lacks."""
    change = attached(workspace, change)
    if (change.evaluation and change.evaluation.passed) or not _is_required(workspace, change):
        return change
    message = f"this store requires a pass of `refl eval {change.id}`"
    flag = Flag(RULE, "high", change.paths[0], 1, message, blocking=True)
    return replace(
        change, findings=(flag, *change.findings), warnings=(str(flag), *change.warnings)
    )


def skills_of(workspace: Workspace, change: Change) -> list[str]:
    """The folders of the skills that a change writes to, and that it leaves standing."""
    known = skill_files_after(workspace, change)
    return sorted({folder for path in change.paths if (folder := skill_folder(path, known))})


def base_of(workspace: Workspace, change: Change) -> str:
    """A change names only its own files, and the rest of its skill can move under it."""
    states = [workspace.ledger.approved(folder) for folder in skills_of(workspace, change)]
    return files.sha256(json.dumps(states, sort_keys=True).encode())[:32]


def _is_required(workspace: Workspace, change: Change) -> bool:
    policy = workspace.settings["require_eval"]
    if policy == "none" or change.reverts:
        return False
    lists = [f"{folder}/{CHECKS_FILE}" for folder in skills_of(workspace, change)]
    if policy == "checks":
        return any(path in change.paths or workspace.ledger.state(path) for path in lists)
    return bool(lists) or (policy == "all" and any(file.after for file in change.files))


def _file(workspace: Workspace, sha256: str) -> Path | None:
    return workspace.own_folder / f"evaluations/{sha256}.json" if workspace.own_folder else None
