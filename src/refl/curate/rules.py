"""Proposing rules for the entries that were approved without one."""

from refl.curate.proposals import CURATOR, Proposals
from refl.formats.memory import rule_key
from refl.propose.following import with_rules
from refl.propose.rules import proposed_for
from refl.propose.workspace import Workspace
from refl.recall.index import ApprovedEntries
from refl.store.change import Change, Edits
from refl.store.entry import Entry, entry_in
from refl.store.entry_types import traits_of
from refl.store.files import Content

_NAME = "enforce"
_MOST_WAITING = 5  # each takes a look at what it would have stopped
_MOST_READ = 5000  # entries, at about a millisecond each


def propose_rules(proposals: Proposals, entries: ApprovedEntries) -> None:
    """For the most important entries first, and of those the newest."""
    workspace = proposals.workspace
    pending, rejected = (workspace.inbox.load_all(shelf)[0] for shelf in ("inbox", "rejected"))
    room = _MOST_WAITING - sum(each.evaluator.name == f"curator/{_NAME}" for each in pending)
    refused = {key for change in rejected for key in change.lesson_keys}
    rows = [e for e in entries.select() if not e.is_skill and traits_of(e.type).gives_rules]
    rows.sort(key=lambda each: (each.importance, each.changed), reverse=True)
    if unread := rows[_MOST_READ:]:
        proposals.skip(
            f"{len(unread):,} entries were not read for rules; `refl enforce ID` reads one"
        )
    for row in rows[:_MOST_READ]:
        if proposals.is_busy(row.path):
            continue
        old = workspace.ledger.content(row.path)
        entry = entry_in(old, row.path)
        if not old or not entry or entry.enforce or entry.expired:
            continue
        if rule_key(entry, row.path) in refused or not (enforce := proposed_for(entry)):
            continue
        if _was_settled(workspace, row.path, entry):
            continue
        if room <= 0:
            proposals.skip("more entries could have a rule; review these, then curate again")
            return
        proposals.offer(_NAME, "its wording gives a rule", _draft(row.path, old, entry, enforce))
        room -= proposals.is_busy(row.path)


def _was_settled(workspace: Workspace, path: str, entry: Entry) -> bool:
    """It had a rule once, or someone said that it is to have none."""
    ledger = workspace.ledger
    if ledger.linked("lesson", rule_key(entry, path)):
        return True
    return any(ledger.load(id).touches_rules for id in ledger.history(path))


def _draft(path: str, old: Content, entry: Entry, enforce: str) -> Change:
    edits: Edits = {path: (old, with_rules(old, enforce, path))}
    keys = [rule_key(entry, path)]
    return CURATOR.draft("memory", edits, f"Enforce: {entry.text}", lesson_keys=keys)
