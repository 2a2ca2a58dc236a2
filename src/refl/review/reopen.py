"""Taking a decision back: a rejected or rolled-back change becomes pending again."""

from dataclasses import replace

from refl.errors import BadInput
from refl.review import listing
from refl.review.memories import stage_unless_present
from refl.review.staging import Staging, stage
from refl.review.workspace import Workspace


def reopen(workspace: Workspace, prefix: str) -> Staging:
    change = listing.show(workspace, prefix)
    if change.rejection:
        workspace.inbox.move(change.id, "inbox", source="rejected")
        return Staging([listing.show(workspace, change.id)])
    if not change.reverted_by or not change.blobs:
        raise BadInput(
            f"{change.id} cannot be reopened", "Name a rejected or a rolled-back change."
        )
    # Rolling an adoption back removed the hand edit, so it comes back as an ordinary change.
    draft = replace(change.with_edits(change.edits()), reverted_by=None, commit=None)
    draft = replace(draft, replaces=change.id)
    return (stage_unless_present if draft.lesson_keys and draft.text else stage)(workspace, draft)
