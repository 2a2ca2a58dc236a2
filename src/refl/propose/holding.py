"""Whether a store has what someone names."""

from refl.errors import BadInput
from refl.propose import places, suggestions
from refl.propose.workspace import Workspace
from refl.store.inbox import SHELVES


def holds(workspace: Workspace, target: str) -> bool:
    """`target` is the start of any id, a skill's name or a path."""
    if not (prefix := target.strip().lower()):
        return False
    ids = [id for shelf in SHELVES for id in workspace.shelved_ids(prefix, shelf)]
    if any(id.startswith(prefix) for id in ids) or workspace.ledger.ids(prefix):
        return True
    try:
        if suggestions.near_id(workspace, prefix):
            return True
        return bool(places.resolve(workspace, target))
    except BadInput:
        return False
