"""Moving the inbox and the suggestions from local files into the database."""

from collections import Counter
from contextlib import closing
from pathlib import Path

from refl.notices import notify
from refl.propose import suggestions
from refl.propose.workspace import Workspace
from refl.store.change import Change
from refl.store.inbox import SHELVES, Shelf, WholeInbox, inbox_of
from refl.store.layout import Layout
from refl.store.suggestion_lists import SHARED_FILE, USERS_FOLDER

_NOUNS = {
    "inbox": "pending changes",
    "rejected": "rejected changes",
    "replaced": "replaced changes",
}
_AT_ONCE = 200


def unmoved(layout: Layout) -> bool:
    with closing(inbox_of(layout._replace(database=None))) as local:
        return any(map(local.ids, (*SHELVES, "purged"))) or bool(_suggestion_files(layout))


def move(workspace: Workspace) -> dict[str, int]:
    """A file goes once the database has it. What the database has had meanwhile stands."""
    layout, shared = workspace.layout, workspace.whole_inbox
    moved = Counter(dict.fromkeys(_NOUNS.values(), 0))
    with closing(inbox_of(layout._replace(database=None))) as local:
        for id in local.ids("purged"):
            shared.erase(id)
            local.remove(id)
            (layout.state / f"purged/{id}.json").unlink()
        for shelf in SHELVES[::-1]:  # if a crash left a change on two, its decision stands
            ids = local.ids(shelf)
            for start in range(0, len(ids), _AT_ONCE):
                changes, damaged = local.load_each(ids[start : start + _AT_ONCE], shelf)
                for error in damaged:
                    notify(f"{error.problem}. It was not moved: mend it or delete it.")
                with shared.at_once():
                    moved[_NOUNS[shelf]] += sum(_copy(workspace, local, c, shelf) for c in changes)
                local.remove(*(change.id for change in changes))
        for id in local.reasons():
            if not any(local.has(id, shelf) for shelf in SHELVES):
                local.set_reason(id, None)
    for shelf in SHELVES:
        for file in layout.state.glob(f"{shelf}/.*.tmp"):  # left by a crash
            file.unlink()
    return {**moved, "suggestions": _move_suggestions(workspace)}


def _copy(workspace: Workspace, local: WholeInbox, change: Change, shelf: Shelf) -> bool:
    shared, id = workspace.whole_inbox, change.id
    if id in workspace.ledger or any(shared.has(id, each) for each in (*SHELVES, "purged")):
        return False
    shared.add(change, shelf)
    if reason := local.rejection_reason(id):
        shared.set_reason(id, reason)
    return True


def _move_suggestions(workspace: Workspace) -> int:
    with Workspace(workspace.layout._replace(database=None)) as local:
        theirs = suggestions.load(local)
    with suggestions.updating(workspace) as saved:
        saved.closed |= theirs.closed
        new = {
            id: each
            for id, each in theirs.open.items()
            if id not in saved.open and saved.closed.keys().isdisjoint(each.draft.lesson_keys)
        }
        saved.open |= new
    for file in _suggestion_files(workspace.layout):
        file.unlink()
    return len(new)


def _suggestion_files(layout: Layout) -> list[Path]:
    return [*layout.state.glob(SHARED_FILE), *layout.state.glob(f"{USERS_FOLDER}/*")]
