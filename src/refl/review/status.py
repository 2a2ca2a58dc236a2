"""What a store holds, what is waiting, and what is wrong."""

from dataclasses import dataclass
from typing import Any

from refl.review import checks
from refl.review.workspace import Workspace
from refl.store import journal
from refl.store.paths import is_memory, skill_folder
from refl.store.verify import Problem, hand_edits


@dataclass(frozen=True)
class Status:
    store: str
    memories: int
    skills: int
    approved: int
    pending: int
    stale: int
    oldest_pending: str | None
    problems: list[Problem]

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"problems": [problem.to_json() for problem in self.problems]}


def status(workspace: Workspace) -> Status:
    states = workspace.ledger.approved()
    changes, damaged = workspace.inbox.load_all()
    merged = workspace.ledger.diverged()
    problems = [each for each in hand_edits(workspace.root, states) if each.path not in merged]
    problems += [
        Problem("diverged", path, f"{path} was changed on two branches. Run `refl adopt {path}`.")
        for path in sorted(merged)
    ]
    inbox = str(workspace.layout.state / "inbox")
    problems += [Problem("damaged-change", inbox, str(error)) for error in damaged]
    if journal.interrupted(workspace.layout):
        problems.append(Problem("interrupted", ".", "An interrupted approval is unfinished."))
    skills = {skill_folder(path, states) for path in states if not is_memory(path)}
    return Status(
        store=str(workspace.root),
        memories=sum(map(is_memory, states)),
        skills=len(skills - {None}),
        approved=len(workspace.ledger.ids()),
        pending=len(changes),
        stale=sum(bool(checks.stale_reason(workspace, change)) for change in changes),
        oldest_pending=changes[0].created if changes else None,
        problems=problems,
    )
