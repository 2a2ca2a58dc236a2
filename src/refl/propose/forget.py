"""Proposing to remove a memory or a skill."""

from dataclasses import replace

from refl.errors import BadInput
from refl.propose import places
from refl.propose.origin import Origin
from refl.propose.staging import Staging, stage
from refl.propose.workspace import Workspace
from refl.store.change import Change, Edits
from refl.store.paths import SKILL_FILE


def forget(workspace: Workspace, target: str, origin: Origin) -> Staging:
    place = places.resolve(workspace, target)
    edits = removal(workspace, place)
    if place and not edits:
        raise BadInput(f"Nothing approved is at {place}", "`refl log` shows what was removed.")
    if place not in edits and f"{place}/{SKILL_FILE}" not in edits:
        raise BadInput(f"{target} is not one memory or skill", "Name one, or use `refl rollback`.")
    return stage(workspace, draft_removal(workspace, place, origin))


def draft_removal(workspace: Workspace, place: str, origin: Origin) -> Change:
    draft = origin.draft("forget", removal(workspace, place))
    name = place if place in draft.paths else f"skill {place.removeprefix('skills/')}"
    return replace(draft, summary=f"Forget: {draft.text or name}")


def removal(workspace: Workspace, place: str) -> Edits:
    ledger = workspace.ledger
    paths = [place] if ledger.state(place) else ledger.approved(place)
    return {path: (ledger.content(path), None) for path in paths}
