"""Erasing suggestions, and what those that stay quote of the subject."""

from collections.abc import Iterable
from dataclasses import replace

from refl.erase.subject import Subject
from refl.formats.memory import SHARED, folder_of
from refl.propose import suggestions
from refl.propose.suggestions import Suggestion
from refl.propose.workspace import Workspace


def remaining(found: Iterable[Suggestion], subject: Subject) -> dict[str, Suggestion]:
    """By id, the suggestions that stay, as they are to be from now on."""
    kept = {}
    quoted_sessions = {each.session for each in subject.quotes}
    for each in found:
        if subject.owns(each):
            continue
        if subject.user and folder_of(each.draft.paths[0]) != SHARED:
            kept[each.id] = each  # another user's
            continue
        draft = subject.without(each.draft)
        has_lost_its_source = each.draft.evidence[:1] != draft.evidence[:1]
        if subject.is_in(each.text) or has_lost_its_source:
            continue
        # The turn before is shortened, so it may hold only a part of the subject's words.
        may_hold_it = subject.is_in(each.before) or draft.session in quoted_sessions
        kept[each.id] = replace(each, draft=draft, before="" if may_hold_it else each.before)
    return kept


def erase(workspace: Workspace, subject: Subject) -> None:
    with suggestions.updating(workspace) as saved:
        saved.open = remaining(saved.open.values(), subject)
