"""Working out the subject of a purge from what the person named."""

from collections.abc import Iterator
from functools import cache, partial

from refl.erase.subject import SHORTEST, Subject, wording_of
from refl.errors import BadInput
from refl.formats.memory import folder_for
from refl.propose import places, suggestions
from refl.propose.workspace import Workspace
from refl.recall import episodes
from refl.store import files
from refl.store.change import Change
from refl.store.inbox import SHELVES, Shelf, Wanted
from refl.store.layout import Layout
from refl.store.owners import owner_of
from refl.store.paths import SKILL_FILE, is_memory
from refl.text import encodable, one_line, split_frontmatter


def shelved(workspace: Workspace, subject: Subject) -> list[tuple[Shelf, Change]]:
    """The unapproved changes, but for those of the users whom it spares."""
    inbox, owners = workspace.inbox, subject.owners
    return [
        (shelf, change)
        for shelf in SHELVES
        for change in (inbox.find(Wanted(shelf, owners)) if owners else inbox.load_all(shelf)[0])
    ]


def find(
    workspace: Workspace, target: str | None, session: str | None, user: str | None
) -> Subject:
    if (target is None) == (session is None and user is None):
        raise BadInput("Say what to purge", "Give an entry's id or a skill, --session or --user.")
    subject = Subject(user, user is not None and session is None)
    subject.folder = None if user is None else folder_for(user)
    subject.spared_turns = cache(partial(_spared_turns, workspace.layout, subject))
    unapproved = [change for _, change in shelved(workspace, subject)]
    if target is not None:
        _named(workspace, target, unapproved, subject)
        _widen(workspace, unapproved, subject)
        subject.folder = _sole_owner(subject, unapproved)
    elif session is not None:
        subject.sessions.add(session)
        subject.paths.update(_made_in(workspace, subject))
        subject.ids = {each.id for each in unapproved if subject.has_session_of(each)}
        _widen(workspace, unapproved, subject)
    else:
        subject.paths.update(_ever_at(workspace, folder_for(user)))
        subject.ids = {c.id for c in unapproved if folder_for(user) in map(owner_of, c.paths)}
        subject.sessions = {id for id, whose in recorded_parts(workspace, subject) if whose == user}
        _widen(workspace, unapproved, subject)
    return subject


def recorded_parts(workspace: Workspace, subject: Subject) -> list[tuple[str, str]]:
    """Each session and user that has recorded turns, but for the users whom it spares."""
    if not episodes.exist(workspace.layout):
        return []
    with episodes.opened(workspace.layout) as kept:
        return [(e.id, e.user) for e in kept.sessions(subject.folders)]


def _sole_owner(subject: Subject, unapproved: list[Change]) -> str | None:
    drafts = [change for change in unapproved if change.id in subject.ids]
    drafts += [subject.suggestion.draft] if subject.suggestion else []
    paths = subject.paths.union(*(draft.paths for draft in drafts))
    owners = set(map(owner_of, paths))
    return (owners.pop() or None) if len(owners) == 1 else None


def _spared_turns(layout: Layout, subject: Subject, session: str) -> list[str]:
    if not subject.folder or not episodes.exist(layout):
        return []
    with episodes.opened(layout) as kept:
        spared = (e for e in kept.sessions_named(encodable(session)) if subject.spares(e.user))
        return [one_line(text) for each in spared for _, text in kept.read(kept.turns_of(each))]


def _named(workspace: Workspace, target: str, unapproved: list[Change], subject: Subject) -> None:
    prefix = target.strip().lower()
    waiting = [change for change in unapproved if prefix and change.id.startswith(prefix)]
    if not places.find_approved(workspace, target):  # a skill's name comes before an id
        if waiting:
            if len(waiting) > 1 or workspace.ledger.ids(prefix):
                raise BadInput(f"The id {target!r} is ambiguous", "Type more of it.")
            subject.ids.add(waiting[0].id)
            return
        subject.suggestion = suggestions.load(workspace).open.get(prefix)
        if subject.suggestion:
            return
    place = places.resolve(workspace, target)
    subject.paths.update(_ever_at(workspace, place) if place else ())
    if not subject.paths & {place, f"{place}/{SKILL_FILE}"}:
        raise BadInput(f"{target} is not one memory or skill", "Name one, a session or a user.")


def _made_in(workspace: Workspace, subject: Subject) -> Iterator[str]:
    """The files that the subject's session was the first to write; of a skill, all of them."""
    ledger = workspace.ledger
    for session in filter(subject.has_session, ledger.targets("session")):
        for id in ledger.linked("session", session):
            change = ledger.load(id)
            for path in change.paths if subject.has_session_of(change) else ():
                if ledger.touching(path)[-1] == id:
                    yield from _ever_at(workspace, path.removesuffix(f"/{SKILL_FILE}"))


def _ever_at(workspace: Workspace, place: str) -> set[str]:
    own = [place] if workspace.ledger.heads(place) else []
    return {*own, *workspace.ledger.paths(place), *files.walk(workspace.root, place)}


def _widen(workspace: Workspace, unapproved: list[Change], subject: Subject) -> None:
    """Add the other versions of the same changes, and gather their words."""
    ledger = workspace.ledger
    approved = [ledger.load(id) for id in {i for p in subject.paths for i in ledger.touching(p)}]
    own = approved + [c for c in unapproved if c.id in subject.ids or subject.paths & set(c.paths)]
    subject.ids = {change.id for change in own}
    for change in own:
        kin = [
            other
            for other in unapproved
            if other.id not in subject.ids
            and (change.id == other.replaces or other.id == change.replaces)
        ]
        own += kin
        subject.ids.update(other.id for other in kin)
    if subject.suggestion:
        own.append(subject.suggestion.draft)
    for change in own:
        if not change.approval or subject.paths >= set(change.paths):
            subject.quotes.update(change.evidence)
        if change.blobs:
            subject.texts.update(_wordings(change, subject.paths))
    if subject.is_whole_user:
        sessions = (each.session for each in subject.quotes)
        subject.sessions.update(filter(None, (*sessions, *(change.session for change in own))))


def _wordings(change: Change, paths: set[str]) -> Iterator[str]:
    """A change that is only proposed leaves the approved text that it would replace."""
    states = [file.after for file in change.files if is_memory(file.path) and not change.approval]
    for file in change.files:
        if is_memory(file.path) and file.path in paths:
            states += [file.before, file.after]
    for state in filter(None, states):
        text = split_frontmatter(change.blobs[state.sha256].decode(errors="replace"))[1]
        if len(wording := wording_of(text)) >= SHORTEST:
            yield wording
