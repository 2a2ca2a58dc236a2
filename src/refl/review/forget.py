"""Proposing to remove a memory or a skill."""

from dataclasses import replace

from refl.errors import BadInput
from refl.review import places
from refl.review.staging import Staging, stage
from refl.review.workspace import Workspace
from refl.store.change import Change, Edits
from refl.store.paths import SKILL_FILE


def forget(workspace: Workspace, target: str, origin: Change) -> Staging:
    place = places.resolve(workspace, target)
    edits = removal(workspace, place)
    if place and not edits:
        raise BadInput(f"Nothing approved is at {place}", "`refl log` shows what was removed.")
    if place not in edits and f"{place}/{SKILL_FILE}" not in edits:
        raise BadInput(f"{target} is not one memory or skill", "Name one, or use `refl rollback`.")
    draft = origin.with_edits(edits)
    what = draft.text or (place if place in edits else f"skill {place.removeprefix('skills/')}")
    return stage(workspace, replace(draft, summary=f"Forget: {what}"))


def removal(workspace: Workspace, place: str) -> Edits:
    ledger = workspace.ledger
    paths = [place] if ledger.state(place) else ledger.approved(place)
    return {path: (ledger.content(path), None) for path in paths}
