"""Erasing what an earlier run kept of a turn, once a later turn has asked not to remember it."""

from dataclasses import replace

from refl.formats.transcripts.model import Transcript
from refl.learn import intake
from refl.learn.withholding import Screened
from refl.notices import notify
from refl.propose import evaluations, suggestions
from refl.propose.admission import Admission
from refl.propose.workspace import Workspace
from refl.recall import episodes, index
from refl.recall.user_scope import UserScope
from refl.secrets import redact
from refl.store.change import Change, Evidence


def from_episodes(workspace: Workspace, screened: Screened) -> None:
    workspace.require_user(screened.piece.user)
    originals = replace(screened.piece, turns=list(screened.originals.values()))
    recorded = intake.as_episodes(intake.redacted(originals))
    if episodes.forget(workspace.layout, recorded) and _may_be_indexed(workspace, recorded):
        index.forget_turns(workspace.layout)


def _may_be_indexed(workspace: Workspace, recorded: Transcript) -> bool:
    """As the occasion of a lesson. Without this, any user of a service could drop its index.

    The person's own store is small, and their lesson may be on another branch.
    """
    return not recorded.user or bool(workspace.ledger.linked("session", recorded.session or ""))


def everywhere(workspace: Workspace, gate: Admission, screened: Screened) -> None:
    """An approved entry is not refl's to remove, so the person is told."""
    from_episodes(workspace, screened)
    withheld = _Withheld(screened)
    for item in gate.known.pending():
        if item.change and withheld.is_source_of(item.change):
            gate.known.remove(item.id)
            evaluations.discard(workspace, item.change)
            workspace.inbox.erase(item.id)
            notify(f"Erased the pending change {item.id}: it was not to be remembered.")
        elif item.change and (kept := withheld.taken_from(item.change)) != item.change:
            gate.amend(item, kept)
    with suggestions.updating(workspace) as saved:
        saved.open = {
            id: replace(each, draft=withheld.taken_from(each.draft))
            for id, each in saved.open.items()
            if not withheld.is_source_of(each.draft)
        }
    for text in withheld.typed:
        for item, _ in gate.known.near(text):
            if item.fate == "approved" and withheld.is_source_of(workspace.ledger.load(item.id)):
                notify(f"{item.id} was not to be remembered. Erase it with `refl purge {item.id}`.")


class _Withheld:
    def __init__(self, screened: Screened) -> None:
        self._session, self._scope = screened.piece.session, UserScope(screened.piece.user)
        self._texts = {
            turn.id: (redact(turn.text), redact(screened.piece.turns[place].text))
            for place, turn in screened.originals.items()
        }
        self.typed = [
            turn.text[:2000] for turn in screened.originals.values() if turn.role == "user"
        ]

    def is_source_of(self, change: Change) -> bool:
        return self._is_in_scope(change) and any(map(self._holds, change.evidence[:1]))

    def taken_from(self, change: Change) -> Change:
        if not self._is_in_scope(change):
            return change
        return replace(change, evidence=tuple(e for e in change.evidence if not self._holds(e)))

    def _is_in_scope(self, change: Change) -> bool:
        """Another user may have a session of the same id."""
        return all(map(self._scope.has_path, change.paths))

    def _holds(self, evidence: Evidence) -> bool:
        said, kept = self._texts.get(evidence.turn or "", ("", ""))
        is_gone = evidence.quote in said and evidence.quote not in kept
        return evidence.session == self._session and is_gone
