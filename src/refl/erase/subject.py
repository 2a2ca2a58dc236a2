"""What is to be erased, worked out from what the person named."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from refl.errors import BadInput
from refl.formats.memory import SHARED, folder_for, folder_of
from refl.propose import places, suggestions
from refl.propose.suggestions import Suggestion
from refl.propose.workspace import Workspace
from refl.recall import episodes
from refl.store import files
from refl.store.change import Change, Evidence
from refl.store.inbox import SHELVES, Shelf
from refl.store.paths import SKILL_FILE, is_memory
from refl.text import one_line, split_frontmatter

# A shorter text, such as "yes", is in many places that have nothing to do with the entry.
_SHORTEST = 12


@dataclass
class Subject:
    user: str | None = None
    sessions: set[str] = field(default_factory=set)
    paths: set[str] = field(default_factory=set)  # erased with their whole history
    ids: set[str] = field(default_factory=set)  # the changes to them, approved or not
    texts: set[str] = field(default_factory=set)  # every wording that those memories had
    quotes: set[Evidence] = field(default_factory=set)
    suggestion: Suggestion | None = None  # if one was named

    def has_session(self, session: str | None) -> bool:
        """A subagent's session is named after its parent's."""
        return bool(session and {session, session.rpartition(":")[0]} & self.sessions)

    def is_in(self, text: str) -> bool:
        spaced = one_line(text).casefold()
        return any(each in spaced for each in self.texts)

    def without(self, change: Change) -> Change:
        """A change that stays, without what it quotes or names of the subject."""
        quoted = {(each.session, each.quote) for each in self.quotes}
        evidence = tuple(
            each
            for each in change.evidence
            if not self.has_session(each.session)
            and (each.session, each.quote) not in quoted
            and not self.is_in(each.quote)
        )
        warnings = tuple(
            line
            for line in change.warnings
            if not self.is_in(line) and not any(name in line for name in self.ids | self.paths)
        )
        findings = tuple(each for each in change.findings if each.path not in self.paths)
        return replace(change, evidence=evidence, warnings=warnings, findings=findings)

    def remaining(self, offered: Iterable[Suggestion]) -> dict[str, Suggestion]:
        """By id, the suggestions that stay, as they are to be from now on."""
        kept = {}
        quoted_sessions = {each.session for each in self.quotes}
        for each in offered:
            folder = folder_of(each.draft.paths[0])
            if self.user and folder != SHARED:
                if folder != folder_for(self.user):  # another user's, even from the same session
                    kept[each.id] = each
                continue
            if each == self.suggestion or self.has_session(each.draft.session):
                continue
            draft = self.without(each.draft)
            has_lost_its_source = each.draft.evidence[:1] != draft.evidence[:1]
            if self.is_in(each.text) or has_lost_its_source:
                continue
            # The turn before is shortened, so it may hold only a part of the subject's words.
            may_hold_it = self.is_in(each.before) or draft.session in quoted_sessions
            kept[each.id] = replace(each, draft=draft, before="" if may_hold_it else each.before)
        return kept


def shelved(workspace: Workspace) -> list[tuple[Shelf, Change]]:
    return [(shelf, change) for shelf in SHELVES for change in workspace.inbox.load_all(shelf)[0]]


def find(
    workspace: Workspace, target: str | None, session: str | None, user: str | None
) -> Subject:
    if sum(each is not None for each in (target, session, user)) != 1:
        raise BadInput("Say what to purge", "Give an entry's id or a skill, --session or --user.")
    subject = Subject(user)
    unapproved = [change for _, change in shelved(workspace)]
    if target is not None:
        _named(workspace, target, unapproved, subject)
    elif session is not None:
        subject.sessions.add(session)
        subject.paths.update(_made_in(workspace, subject))
        subject.ids = {each.id for each in unapproved if subject.has_session(each.session)}
    else:
        folder = folder_for(user)
        subject.paths.update(_ever_at(workspace, folder))
        subject.ids = {c.id for c in unapproved if any(p.startswith(f"{folder}/") for p in c.paths)}
        if episodes.exist(workspace.layout):
            with episodes.opened(workspace.layout) as db:
                rows = db.execute("SELECT id FROM sessions WHERE user = ?", (user,))
                subject.sessions = {id for (id,) in rows}
    _widen(workspace, unapproved, subject)
    return subject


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
            for path in ledger.load(id, detail=False).paths:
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
    if subject.user:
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
        wording = one_line(text).casefold().rstrip(".!")
        if len(wording) >= _SHORTEST:
            yield wording
