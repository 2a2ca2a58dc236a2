"""Working out the change that undoes approved changes. Nothing here writes."""

from dataclasses import dataclass

from refl.errors import BadInput, Conflict, Failed
from refl.propose import checks
from refl.propose.following import merged
from refl.propose.merge import Clash
from refl.propose.workspace import Workspace
from refl.review import conflicts
from refl.store import receipts
from refl.store.change import Change, Edits
from refl.store.inbox import Wanted
from refl.store.layout import RECEIPTS
from refl.text import count


@dataclass(frozen=True)
class Undo:
    draft: Change
    merged_with: list[str]  # later changes to the same files; the result is then unreviewed text


def select(
    workspace: Workspace, id: str | None, session: str | None, author: str | None, to: str | None
) -> list[str]:
    """The approved changes that a selector names, newest first."""
    if sum(each is not None for each in (id, session, author, to)) != 1:
        raise BadInput("Say what to roll back", "Give one of --id, --session, --author or --to.")
    ledger = workspace.ledger
    if to is not None:
        return _after(workspace, to)
    if id is not None:
        id = workspace.approved_id(id)
        if rollback := ledger.undone_by(id):
            raise Conflict(
                f"{id} is already rolled back, by {rollback}",
                f"`refl reopen {id}` stages it again.",
            )
        return [id]
    if session is not None:
        wanted, names = f"the session {session!r}", _sessions(workspace, session)
        matches = {id for name in names for id in ledger.linked("session", name)}
    else:
        wanted, names = f"the author {author!r}", _authors(workspace, author or "")
        matches = {id for name in names for id in ledger.linked("author", name)}
    if len(names) > 1:
        raise BadInput(f"{wanted.capitalize()} could be {' or '.join(names)}", "Give it in full.")
    undone = ledger.undone()
    # Undoing someone's rollbacks along with their writes would bring removed entries back.
    ids = [
        id
        for id in ledger.ids()
        if id in matches and id not in undone and not ledger.load(id, detail=False).reverts
    ]
    ids = _not_purged(workspace, ids)
    if not ids:
        raise BadInput(f"No change in force has {wanted}", "See `refl rollback --list`.")
    return ids


def plan(workspace: Workspace, ids: list[str], author: str) -> Undo:
    """One change that takes back all of `ids` and keeps everything else."""
    ledger = workspace.ledger
    changes = {id: _with_undo_data(workspace, id) for id in ids}
    edits: Edits = {}
    found = {}
    merged_with: list[str] = []
    for path in sorted({path for change in changes.values() for path in change.paths}):
        found[path] = checks.state_to_undo(workspace, path)
        history = ledger.history(path)
        own = [id for id in ids if path in changes[id].paths]
        # A merge can leave a change outside the main chain; those go last.
        own.sort(key=lambda id: history.index(id) if id in history else -1, reverse=True)
        current = result = ledger.content(path)
        for id in own:
            later = history[history.index(id) + 1 :] if id in history else history[-1:]
            before, after = changes[id].edit_of(path)
            if result != after:
                merged_with += [each for each in later if each not in ids + merged_with]
            try:
                result = merged(after, result, before, path)[0]
            except Clash as clash:
                culprits = conflicts.culprits(workspace, path, later, clash)
                others = [each for each in culprits if each not in ids]
                raise _blocked(workspace, id, path, others or culprits) from None
        # A change that moved only a skill's pin names a file that it leaves as it is.
        moves_only_a_pin = any(changes[id].moves_only_its_pin for id in own)
        if result != current or moves_only_a_pin:
            edits[path] = current, result
    if not edits:
        raise Conflict(
            "There is nothing left to undo: later changes already did", "See `refl log`."
        )
    first = changes[ids[0]]
    what = first.summary if len(ids) == 1 else count(len(ids), "change")
    verb = "Restore" if what.startswith("Undo: ") else "Undo"
    summary = f"{verb}: {what.removeprefix('Undo: ').removeprefix('Restore: ')}"
    draft = Change(kind="rollback", summary=summary, author=author, reverts_all=tuple(ids))
    draft = draft.with_edits(edits, found)
    # Undoing a skill's creation must not leave files that later changes added to it.
    if stranded := checks.stranded_files(workspace, draft):
        top = checks.top_of(stranded[0])
        blockers = {ledger.heads(path)[-1] for path in stranded if checks.top_of(path) == top}
        raise _blocked(workspace, ids[0], top, sorted(blockers))
    return Undo(draft, merged_with)


def derived(workspace: Workspace, ids: list[str]) -> list[Change]:
    """Entries in force or pending that were derived from these, directly or not."""
    ledger, family = workspace.ledger, list(ids)
    for id in family:
        family += [child for child in ledger.linked("derived_from", id) if child not in family]
    approved = [ledger.load(id) for id in family[len(ids) :] if not ledger.undone_by(id)]
    standing = [change for change in approved if any(map(ledger.state, change.paths))]
    found = (workspace.inbox.find(Wanted(link=("derived_from", id))) for id in family)
    return standing + list({each.id: each for changes in found for each in changes}.values())


def _blocked(workspace: Workspace, id: str, place: str, blockers: list[str]) -> Conflict:
    return Conflict(
        f"Undoing {id} conflicts in {place} with {conflicts.describe(workspace, blockers)}",
        "Nothing was altered. Roll those back first, or propose the text that you want.",
    )


def _with_undo_data(workspace: Workspace, id: str) -> Change:
    change = workspace.ledger.load(id)
    if not change.files:
        raise BadInput(f"{id} was purged", "Nothing of it is left to undo.")
    if not change.blobs:
        raise Failed(
            f"{id} cannot be undone: its undo data is gone",
            f"Restore {receipts.detail_path_of(id)} from git, or use `refl forget`.",
        )
    return change


def _after(workspace: Workspace, point: str) -> list[str]:
    ids = workspace.ledger.ids()
    if not workspace.ledger.ids(point.lower()) and (commit := workspace.git.resolve(point)):
        then = workspace.git.tree(commit, RECEIPTS)
        later = [id for id in ids if receipts.path_of(id) not in then]
    else:
        later = ids[: ids.index(workspace.approved_id(point))]
    if not (later := _not_purged(workspace, later)):
        raise BadInput(f"Nothing was approved after {point}", "See `refl log`.")
    return later


def _not_purged(workspace: Workspace, ids: list[str]) -> list[str]:
    return [id for id in ids if workspace.ledger.load(id, detail=False).files]


def _sessions(workspace: Workspace, given: str) -> list[str]:
    known = workspace.ledger.targets("session")
    # Long generated ids may be shortened. Short ones may not: `s1` must never mean `s10`.
    if given in known:
        return [given]
    return [session for session in known if len(given) >= 8 and session.startswith(given)]


def _authors(workspace: Workspace, given: str) -> list[str]:
    known = workspace.ledger.targets("author")
    if given in known:
        return [given]
    return [a for a in known if given.casefold() in a.casefold().removesuffix(">").split(" <")]
