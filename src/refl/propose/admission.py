"""A lesson on its way into the queue: it repeats, supersedes, conflicts, or is new."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from refl.claims.naming import renamed
from refl.claims.relation import changes_a_value, overlap, relate, updated
from refl.claims.terms import claim_of
from refl.errors import WrongState
from refl.formats import memory
from refl.propose.following import following, in_place_of, with_rules
from refl.propose.known import Item, Known
from refl.propose.memories import declines_rules, key_of
from refl.propose.rules import proposed_for
from refl.propose.staging import Skipped, Staging, prepare, stage
from refl.propose.stated import Stated, already_stated
from refl.propose.workspace import Workspace
from refl.store.change import Change, joined
from refl.store.entry import Entry, entry_bytes, read_entry
from refl.store.files import Content
from refl.text import one_line

_SKIPPED = {
    "pending": "already pending",
    "approved": "approved earlier",
    "rejected": "rejected earlier",
    "rolled back": "rolled back earlier",
}
_HERE_ONLY = re.compile(r"(?i)\bhere\b|\bthis (?:repo\w*|project|codebase|service)\b")
_MOST_CONFLICTS = 3


@contextmanager
def admission(workspace: Workspace, dry_run: bool = False) -> Iterator["Admission"]:
    # Read in the order in which a change moves, so that one decided meanwhile is met somewhere.
    pending = workspace.inbox.load_all()[0]
    rejected = workspace.inbox.load_all("rejected")[0]
    ledger = workspace.current_ledger()
    with workspace.entries() as approved:
        known = Known(ledger, approved, ledger.undone())
        for change in rejected:
            known.add(change, "rejected")
        for change in pending:
            known.add(change, "pending")
        yield Admission(workspace, known, dry_run)


class Admission:
    def __init__(self, workspace: Workspace, known: Known, dry_run: bool) -> None:
        self.known, self.dry_run = known, dry_run
        self.stated = Stated(workspace.root)
        self._workspace = workspace

    def twin(self, draft: Change) -> Item | None:
        """The change or entry that already says this."""
        for item in self.known.with_keys(draft.lesson_keys):
            if not self._is_back(item, draft):
                return item
        if not (new := draft.entry) or new.signature:
            return None
        for item, old in self.known.near(new.text):
            # A shared lesson speaks for everyone only once it is approved.
            folders = _folder(draft), memory.SHARED if item.fate == "approved" else None
            in_scope = item.folder in folders and old.project in (None, new.project)
            if in_scope and not old.expired and _says_the_same(item, old, draft, new):
                return item
        return None

    def stating(self, draft: Change) -> Item | None:
        """The rule of an instruction file that already says this."""
        new = draft.entry
        return self.stated.saying(new) if new and not new.source else None

    def imported_from(self, rule: Item) -> Item | None:
        """The change or entry that holds a file's rule."""
        near = self.known.near(rule.entry.text) if rule.entry else []
        found = (item for item, old in near if old.source and self._in_a_file(old) == rule)
        return next((item for item in found if item.stands), None)

    def twin_or_rule(self, draft: Change) -> Item | None:
        """For a lesson, which is no news if an instruction file states it."""
        if twin := self.twin(draft):
            return twin
        return (self.imported_from(rule) or rule) if (rule := self.stating(draft)) else None

    def merge(self, twin: Item, draft: Change) -> Staging:
        """A pending twin gains the draft's evidence."""
        if twin.fate == "stated":
            return Staging(skipped=[already_stated(twin, draft.summary)])
        gained = ""
        if twin.fate == "pending" and twin.change:
            evidence = joined(twin.change.evidence, draft.evidence)
            if evidence != twin.change.evidence:
                self.amend(twin, replace(twin.change, evidence=evidence))
                gained = ", which gains its evidence"
        is_imported = draft.entry and draft.entry.source
        if not is_imported and (rule := self._in_a_file(twin.entry) or self.stating(draft)):
            return Staging(skipped=[already_stated(rule, draft.summary, twin)])
        reason = f"{_SKIPPED[twin.fate]} as {twin.id}{gained}: {draft.summary}"
        return Staging(skipped=[Skipped(reason, twin.id)])

    def superseding(self, draft: Change, said: str) -> Change | None:
        """The draft as an edit of the approved entry that `said` contradicts, if there is one."""
        found = [
            (item.path, old.text)
            for item, old in self._contradicted(draft, said)
            if item.fate == "approved" and may_supersede(item, draft, said)
        ]
        if not found or not all(_are_one_topic(found[0][1], text) for _, text in found[1:]):
            return None  # which of them is meant is for the reviewer to say
        return self.replacing(found[0][0], draft, updated(found[0][1], said))

    def pending_with_another_value(self, draft: Change, said: str) -> list[Item]:
        return [
            item
            for item, old in self._contradicted(draft, said)
            if item.fate == "pending"
            and changes_a_value(old.text, said)
            and may_supersede(item, draft, said)
            and item.folder == _folder(draft)
        ]

    def replacing(self, path: str, draft: Change, text: str | None = None) -> Change:
        before, new = self._workspace.ledger.content(path), draft.entry
        assert before and new
        old = read_entry(before.data, path)
        entry = replace(
            old,
            text=text or new.text,
            expires=new.expires,
            signature=new.signature or old.signature,
            source=new.source,
            stated=new.stated,
        )
        plain = replace(entry, text=old.text) == old
        data = memory.with_text(before.data, entry.text) if plain else entry_bytes(entry)
        if new.enforce == proposed_for(new) and not declines_rules(draft):
            type = new.type if new.traits.gives_rules else old.type
            enforce, lost = following(old, replace(entry, type=type))
        else:  # the draft's rules were chosen, or it is to have none
            enforce, lost = in_place_of(old, new.enforce)
        after = with_rules(Content(data, before.mode), enforce, path)
        keys = tuple(dict.fromkeys((key_of(path, after), *draft.lesson_keys)))
        notes = [
            f"supersedes {self._workspace.ledger.history(path)[0]}: “{one_line(old.text, 80)}”"
        ]
        if not new.source and (rule := self._in_a_file(old)):
            notes.append(_against_a_file(rule))
        if new.user and memory.folder_of(path) == memory.SHARED:
            notes.append("one user said this, and the entry is shared")
        draft = replace(
            draft, summary=entry.text, lesson_keys=keys, warnings=(*notes, *lost, *draft.warnings)
        )
        return draft.with_edits({path: (before, after)})

    def stage(self, draft: Change, rival: Item | None = None) -> Staging:
        """Stage a draft that has no twin. It is flagged with `rival` and what it contradicts."""
        found = [(rival, rival.entry)] if rival and rival.entry else []
        found += [
            (item, old)
            for item, old in self._contradicted(draft, draft.text or "")
            if item.fate == "pending" or item.path not in draft.paths
            if not _are_of_one_file(old, draft.entry)
        ]
        rivals = list(dict(found).items())[:_MOST_CONFLICTS]
        notes = dict.fromkeys((*draft.warnings, *self._conflicts(draft, rivals)))
        draft = replace(draft, warnings=tuple(notes))
        if self.dry_run:
            result = Staging([prepare(self._workspace, draft)])
        else:
            result = stage(self._workspace, draft, pending=())
        change = result.staged[0]
        self.known.add(change, "pending")
        for item, _ in rivals:
            # A user's words must not reach the record of a shared change.
            may_quote = _folder(change) in (item.folder, memory.SHARED)
            if item.change and may_quote and len(item.change.warnings) < _MOST_CONFLICTS:
                note = _contradicts("pending", change.id, change.text or "")
                self.amend(item, replace(item.change, warnings=(*item.change.warnings, note)))
        return result

    def amend(self, item: Item, change: Change) -> None:
        item.change = change
        if not self.dry_run:
            self._workspace.inbox.amend(change)

    def withdraw(self, item: Item) -> None:
        self.known.remove(item.id)
        if not self.dry_run and self._workspace.inbox.has(item.id):
            with suppress(WrongState):  # it was decided just now
                self._workspace.inbox.move(item.id, "replaced")

    def _conflicts(self, draft: Change, rivals: list[tuple[Item, Entry]]) -> Iterator[str]:
        """A line for each, and for each further rule of an instruction file."""
        rules = [self._in_a_file(old) if item.fate != "stated" else item for item, old in rivals]
        for (item, old), rule in zip(rivals, rules, strict=True):
            if rule == item:
                yield _against_a_file(item)
            else:
                place = f"{item.id}, stated at {rule.id}" if rule else item.id
                yield _contradicts(item.fate, place, old.text)
        if draft.entry and not draft.entry.source:
            others = [each for each in self.stated.contradicting(draft.entry) if each not in rules]
            yield from map(_against_a_file, others[:_MOST_CONFLICTS])

    def _in_a_file(self, entry: Entry | None) -> Item | None:
        return self.stated.with_the_words_of(entry) if entry else None

    def _contradicted(self, draft: Change, said: str) -> Iterator[tuple[Item, Entry]]:
        new = draft.entry
        if not new or new.signature or not new.traits.is_claim:
            return
        for item, old in self.known.near(said):
            projects = {old.project, new.project} - {None}
            in_scope = item.folder in (_folder(draft), memory.SHARED) and len(projects) < 2
            stands = item.stands and not old.expired
            claims = old.traits.is_claim and not old.signature
            if in_scope and stands and claims and relate(old.text, said) == "contradicts":
                yield item, old

    def _is_back(self, item: Item, draft: Change) -> bool:
        """A later session says again what has since been superseded, or has expired."""
        if not item.change or item.fate != "approved" or not item.entry or not draft.entry:
            return False
        if {each.session for each in draft.evidence} <= {e.session for e in item.change.evidence}:
            return False
        if item.entry.expired and not draft.entry.expired:
            return True
        return any(
            each.path == item.path for each, _ in self._contradicted(draft, draft.entry.text)
        )


def may_supersede(item: Item, draft: Change, said: str) -> bool:
    """One person's taste, or one project's way, is an exception beside the wider entry."""
    old, new = item.entry, draft.entry
    assert old and new
    is_personal = item.folder != _folder(draft) and new.traits.is_about_the_user
    is_local = old.project != new.project and bool(old.project or _HERE_ONLY.search(said))
    return not is_personal and not is_local


def _are_one_topic(one: str, other: str) -> bool:
    return relate(one, other) == "same" or bool(renamed(one, other))


def _folder(draft: Change) -> str | None:
    return memory.folder_of(draft.paths[0])


def _says_the_same(item: Item, old: Entry, draft: Change, new: Entry) -> bool:
    if old.signature or old.traits.is_temporary != new.traits.is_temporary:
        return False
    relation = relate(old.text, new.text)
    if relation is None and item.change and claim_of(new.text).terms:
        # Two readers of one quote word it differently.
        quotes = [
            (a.quote, b.quote)
            for a in item.change.evidence
            for b in draft.evidence
            if (a.session, a.turn) == (b.session, b.turn)
        ]
        other_reader = item.change.evaluator.name != draft.evaluator.name
        return (
            other_reader
            and any(a in b or b in a for a, b in quotes)
            and overlap(old.text, new.text) >= 0.6
        )
    return relation == "same"


def _are_of_one_file(one: Entry, other: Entry | None) -> bool:
    """Its authors saw both, so what looks like a contradiction is a rule and its exception."""
    return bool(other and one.source and one.source_file == other.source_file)


def _against_a_file(rule: Item) -> str:
    return f"contradicts {rule.id}: “{one_line(rule.entry.text if rule.entry else '', 80)}”"


def _contradicts(fate: str, id: str, text: str) -> str:
    return f"contradicts {fate} {id}: “{one_line(text, 80)}”"
