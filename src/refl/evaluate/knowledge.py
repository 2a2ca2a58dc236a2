"""The few approved lessons and skills that bear on a task, as lines of a prompt."""

from collections.abc import Iterable
from pathlib import Path

from refl.propose.workspace import Workspace
from refl.recall.hits import Hit
from refl.recall.query import View
from refl.recall.service import Recall
from refl.store import playbook
from refl.text import one_line

MOST_RELEVANT = 5
_LONGEST = 600  # characters


def relevant(workspace: Workspace, task: str, user: str | None) -> list[Hit]:
    view = View(workspace.root, user, Path.cwd())
    recall = Recall.once(workspace.layout, workspace.ledger, workspace.settings, view)
    return recall.search(task, MOST_RELEVANT, episodes=False, explain=False, nearest=True)


def lessons_in(hits: list[Hit]) -> list[str]:
    return [hit.text for hit in hits if hit.tier == "semantic"]


def with_lessons(instructions: str, lessons: Iterable[str]) -> str:
    lines = [f"- {one_line(playbook.as_sentence(each), _LONGEST)}" for each in lessons]
    return "\n".join([instructions, "Follow these rules:", *lines]) if lines else instructions
