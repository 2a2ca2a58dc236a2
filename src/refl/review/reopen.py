"""Taking a decision back: a rejected or rolled-back change becomes pending again."""

from dataclasses import replace

from refl.errors import BadInput
from refl.propose.admission import admission
from refl.propose.remember import standing_copy
from refl.propose.staging import Staging, stage
from refl.propose.workspace import Workspace
from refl.review import listing
from refl.store.change import Change


def reopen(workspace: Workspace, prefix: str) -> Staging:
    change = listing.show(workspace, prefix)
    if change.rejection:
        workspace.inbox.move(change.id, "inbox", source="rejected")
        return Staging([listing.show(workspace, change.id)])
    if not change.reverted_by or not change.blobs:
        raise BadInput(
            f"{change.id} cannot be reopened", "Name a rejected or a rolled-back change."
        )
    draft = drafted_again(change)
    if draft.entry and draft.files[0].after and not draft.is_only_about_rules:
        with admission(workspace.as_user(draft.entry.user)) as gate:
            twin = standing_copy(workspace, gate, draft)
            if twin and twin.fate != "rejected":
                return gate.merge(twin, draft)
    return stage(workspace, draft)


def drafted_again(change: Change) -> Change:
    """Rolling an adoption back removed the hand edit, so it comes back as an ordinary change."""
    draft = change.with_edits(change.edits())
    return replace(draft, replaces=change.id, reverted_by=None, commit=None)
