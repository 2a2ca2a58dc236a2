"""From a suggestion to a pending change, and back."""

from dataclasses import replace

from refl.formats import memory
from refl.propose import suggestions
from refl.propose.admission import Admission, admission
from refl.propose.following import with_rules
from refl.propose.known import Item
from refl.propose.memories import reworded
from refl.propose.rules import proposed_for
from refl.propose.staging import Staging
from refl.propose.suggestions import Saved, Suggestion
from refl.propose.workspace import Workspace
from refl.store.change import Change


def takeable(workspace: Workspace, user: str | None = None) -> list[Suggestion]:
    """Best first, without those that have expired or that the store has since seen."""
    workspace = workspace.as_user(user)
    found = [
        each
        for each in suggestions.load(workspace).open.values()
        if user is None or memory.folder_of(each.draft.paths[0]) == memory.folder_for(user)
        if each.draft.entry and not each.draft.entry.expired
    ]
    if not found:
        return []
    with admission(workspace) as gate:
        return suggestions.ranked(each for each in found if not _twin(gate, each.draft))


def take(workspace: Workspace, prefix: str, text: str | None, editor: str) -> Staging:
    """Stage it as `learn` would have. If that is refused, it stays a suggestion."""
    found = Saved({each.id: each for each in suggestions.near_id(workspace, prefix)}).find(prefix)
    with (
        suggestions.updating(workspace, [found.owner]) as saved,
        admission(workspace.as_user(found.user)) as gate,
    ):
        suggestion = saved.find(found.id)
        draft = with_proposed_rules(suggestion.draft)
        if text is not None and text.strip() != suggestion.text:
            draft = reworded(replace(draft, edited_by=(editor,)), text)
        if twin := _twin(gate, draft):
            result = gate.merge(twin, draft)
        else:
            result = gate.stage(gate.superseding(draft, draft.text or "") or draft)
        saved.close(suggestion)
        return result


def with_proposed_rules(draft: Change) -> Change:
    """An earlier release's suggestion has none."""
    ((path, (_, new)),) = draft.edits().items()
    if not new or not draft.entry or draft.entry.enforce:
        return draft
    return draft.with_edits({path: (None, with_rules(new, proposed_for(draft.entry), path))})


def restore(workspace: Workspace, suggestion: Suggestion, staged_as: str | None) -> None:
    """Undo a drop or a take. The pending change that the take made is closed."""
    with suggestions.updating(workspace, [suggestion.owner]) as saved:
        if staged_as:
            workspace.inbox.move(workspace.pending_id(staged_as), "replaced")
        for key in suggestion.draft.lesson_keys:
            saved.closed.pop(key, None)
        saved.open[suggestion.id] = suggestion


def _twin(gate: Admission, draft: Change) -> Item | None:
    """Undoing a take rolls its change back, and the suggestion can then be taken again."""
    twin = gate.twin(draft)
    return twin if twin and twin.fate != "rolled back" else None
