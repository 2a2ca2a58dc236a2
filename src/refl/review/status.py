"""What a store holds, what is waiting, and what is wrong."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from refl.errors import BadInput, Failed
from refl.propose import checks, places
from refl.propose.workspace import Workspace
from refl.recall.episode_store import Size
from refl.recall.index import approved_entries
from refl.recall.tiers import Activity, activity_of, episode_sizes
from refl.review.take import takeable
from refl.store import capture, failures, journal
from refl.store.capture import Capture
from refl.store.layout import capture_file
from refl.store.paths import is_memory
from refl.store.verify import Problem, hand_edits

_LISTED = 5


@dataclass(frozen=True)
class Status:
    store: str
    memories: int
    skills: int
    approved: int
    pending: int
    stale: int  # pending changes that need a refresh
    oldest_pending: str | None
    oldest_pending_days: float | None
    problems: list[Problem]
    tiers: dict[str, Size]
    stale_entries: int  # memories and skills that have gone unused
    most_used: list[Activity]
    least_used: list[Activity]
    suggestions: int = 0  # outside the queue, so not among `pending`
    capture: Capture = field(default_factory=Capture)  # what the person leaves out

    def to_json(self) -> dict[str, Any]:
        lists = ("problems", "most_used", "least_used")
        data = vars(self) | {key: [each.to_json() for each in vars(self)[key]] for key in lists}
        data["capture"] = self.capture.to_json()
        return data | {"tiers": {name: size.to_json() for name, size in self.tiers.items()}}


def status(workspace: Workspace) -> Status:
    states = workspace.ledger.approved()
    changes, damaged = workspace.inbox.load_all()
    merged = workspace.ledger.diverged()
    problems = [each for each in hand_edits(workspace.root, states) if each.path not in merged]
    problems += [
        Problem("diverged", path, f"{path} was changed on two branches. Run `refl adopt {path}`.")
        for path in sorted(merged)
    ]
    inbox = "." if workspace.layout.database else str(workspace.layout.state / "inbox")
    problems += [Problem("damaged-change", inbox, str(error)) for error in damaged]
    if journal.interrupted(workspace.layout):
        problems.append(Problem("interrupted", ".", "An interrupted approval is unfinished."))
    problems += [Problem("failure", ".", str(each)) for each in failures.recent(workspace.layout)]
    skills = places.skill_folders(workspace)
    memories = [path for path in states if is_memory(path)]
    sizes = {
        "semantic": Size(len(memories), _bytes(workspace, memories)),
        "procedural": Size(len(skills), _bytes(workspace, states.keys() - memories)),
    }
    with approved_entries(workspace.layout, workspace.ledger) as entries:
        activity = activity_of(workspace.layout, entries)
    try:
        sizes |= episode_sizes(workspace.layout)
    except Failed as error:
        problems.append(Problem("damaged-episodes", ".", str(error)))
    try:
        suggestions = len(takeable(workspace))
    except BadInput as error:
        suggestions = 0
        problems.append(Problem("damaged-suggestions", ".", str(error)))
    try:
        chosen = capture.load()
    except BadInput as error:
        chosen = Capture()
        problems.append(Problem("damaged-capture", str(capture_file()), str(error)))
    by_use = sorted(activity, key=lambda each: each.use)  # of equals, the longest unused first
    most_used = [each for each in by_use[::-1][:_LISTED] if each.use.times]
    return Status(
        store=str(workspace.root),
        memories=len(memories),
        skills=len(skills),
        approved=len(workspace.ledger.ids()),
        pending=len(changes),
        stale=sum(bool(checks.stale_reason(workspace, change)) for change in changes),
        oldest_pending=changes[0].created if changes else None,
        oldest_pending_days=_days_since(changes[0].created) if changes else None,
        problems=problems,
        tiers=sizes,
        stale_entries=sum(each.is_idle(workspace.settings["stale_days"]) for each in activity),
        most_used=most_used,
        least_used=by_use[:_LISTED],
        suggestions=suggestions,
        capture=chosen,
    )


def _bytes(workspace: Workspace, paths: Iterable[str]) -> int:
    total = 0
    for path in paths:
        with suppress(OSError):  # deleted by hand, which is among the problems
            total += os.lstat(f"{workspace.root}/{path}").st_size
    return total


def _days_since(time: str) -> float:
    return round((datetime.now(UTC) - datetime.fromisoformat(time)).total_seconds() / 86_400, 2)
