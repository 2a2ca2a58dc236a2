"""Proposing to pin or unpin a memory or a skill."""

from dataclasses import replace

from refl.curate.frontmatter import with_field
from refl.errors import BadInput
from refl.propose import places
from refl.propose.origin import Origin
from refl.propose.staging import Skipped, Staging, stage
from refl.propose.workspace import Workspace
from refl.store.files import Content
from refl.store.paths import SKILL_FILE, is_memory


def pin(workspace: Workspace, target: str, pinned: bool, origin: Origin) -> Staging:
    place = places.resolve(workspace, target)
    path = place if is_memory(place) else f"{place.removesuffix(f'/{SKILL_FILE}')}/{SKILL_FILE}"
    old = workspace.ledger.content(path)
    if old is None:
        raise BadInput(f"{target} is not one approved memory or skill", "See `refl recall`.")
    if is_memory(path):
        data = with_field(old.data, "pinned", "true" if pinned else None)
    else:  # the specification allows other keys only under `metadata`, and only text
        data = with_field(old.data, "pinned", '"true"' if pinned else None, under="metadata")
    if sorted(data.splitlines()) == sorted(old.data.splitlines()):
        return Staging(skipped=[Skipped(f"{target} is {'already' if pinned else 'not'} pinned")])
    draft = origin.draft(
        "memory" if is_memory(path) else "skill", {path: (old, Content(data, old.mode))}
    )
    what = draft.text or f"skill {path.split('/')[-2]}"
    return stage(workspace, replace(draft, summary=f"{'Pin' if pinned else 'Unpin'}: {what}"))
