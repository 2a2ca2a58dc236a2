"""What is to be erased, and what is not."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from refl.formats.memory import SHARED, folder_for
from refl.propose.suggestions import Suggestion
from refl.recall.tally import Event
from refl.store.change import Change, Evidence
from refl.store.owners import EVERYONE, MIXED, owner_of
from refl.text import one_line

# A shorter text, such as "yes", is in many places that have nothing to do with the entry.
SHORTEST = 12


@dataclass
class Subject:
    user: str | None = None
    is_whole_user: bool = False  # else `user` only says whose part of a session is meant
    folder: str | None = None  # if all of it is one named user's; other users then lose nothing
    sessions: set[str] = field(default_factory=set)
    paths: set[str] = field(default_factory=set)  # erased with their whole history
    ids: set[str] = field(default_factory=set)  # the changes to them, approved or not
    texts: set[str] = field(default_factory=set)  # every wording that those memories had
    quotes: set[Evidence] = field(default_factory=set)
    suggestion: Suggestion | None = None  # if one was named
    # What those whom it spares said in a session of this id, a line for each turn.
    spared_turns: Callable[[str], list[str]] = lambda _: []

    @property
    def folders(self) -> list[str] | None:
        """Of those who are not spared. None stands for everyone."""
        return [self.folder, SHARED] if self.folder else None

    @property
    def owners(self) -> list[str] | None:
        """The same for changes and suggestions, as `store.owners` names them."""
        return [self.folder, EVERYONE, MIXED] if self.folder else None

    def spares(self, user: str | None) -> bool:
        return bool(self.folder and user and folder_for(user) != self.folder)

    def spares_change(self, change: Change) -> bool:
        owners = {owner_of(path) for path in change.paths}
        return bool(self.folder and owners) and not owners & {EVERYONE, self.folder}

    def has_part(self, session: str, user: str | None) -> bool:
        """Whether all that this user said in this session goes."""
        if self.is_whole_user and user == self.user:
            return True
        return self.has_session(session) and not self.spares(user)

    def has_count(self, event: Event) -> bool:
        return event.id in self.ids or self.has_part(event.session, event.user)

    def has_session_of(self, change: Change) -> bool:
        """Two users can have the same session id, and a shared change may be the other's."""
        if not self.has_session(change.session) or self.spares_change(change):
            return False
        evidence = change.evidence
        return not (evidence and all(self._spares_quote(change, each) for each in evidence))

    def _spares_quote(self, change: Change, evidence: Evidence) -> bool:
        if self.folder in {*map(owner_of, change.paths)} or not self.has_session(evidence.session):
            return False
        turns = self.spared_turns(evidence.session or "")
        return any(one_line(evidence.quote) in turn for turn in turns)

    def has_session(self, session: str | None) -> bool:
        """A subagent's session is named after its parent's."""
        return bool(session and {session, session.rpartition(":")[0]} & self.sessions)

    def is_in(self, text: str) -> bool:
        spaced = one_line(text).casefold()
        return any(each in spaced for each in self.texts)

    def is_in_reason(self, reason: str) -> bool:
        """A reviewer may repeat what was said, as well as what was made of it."""
        spaced = one_line(reason).casefold()
        quotes = (wording_of(each.quote) for each in self.quotes)
        return self.is_in(reason) or any(len(q) >= SHORTEST and q in spaced for q in quotes)

    def without(self, change: Change) -> Change:
        """A change that stays, without what it quotes or names of the subject."""
        if self.spares_change(change):
            return change
        quoted = {(each.session, each.quote) for each in self.quotes}
        evidence = tuple(
            each
            for each in change.evidence
            if (not self.has_session(each.session) or self._spares_quote(change, each))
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
            if self.spares_change(each.draft):
                kept[each.id] = each
                continue
            is_the_users = self.is_whole_user and owner_of(each.draft.paths[0]) == self.folder
            if is_the_users or each == self.suggestion or self.has_session_of(each.draft):
                continue
            draft = self.without(each.draft)
            has_lost_its_source = each.draft.evidence[:1] != draft.evidence[:1]
            if self.is_in(each.text) or has_lost_its_source:
                continue
            # The turn before is shortened, so it may hold only a part of the subject's words.
            may_hold_it = self.is_in(each.before) or draft.session in quoted_sessions
            kept[each.id] = replace(each, draft=draft, before="" if may_hold_it else each.before)
        return kept


def wording_of(text: str) -> str:
    return one_line(text).casefold().rstrip(".!")
