"""Proposing to retire an imported entry whose instruction file has lost the rule."""

from pathlib import Path

from refl.curate.outdated import Remark
from refl.curate.proposals import CURATOR, Proposals
from refl.propose.forget import removal
from refl.recall.index import ApprovedEntries
from refl.recall.query import View

_NAME = "unstated"
_IF_REWORDED = "if it was only reworded, reject this and run `refl import instructions`"


def retire_unstated(proposals: Proposals, entries: ApprovedEntries, folder: Path) -> list[Remark]:
    workspace, found = proposals.workspace, []
    doubts = entries.doubts(View(workspace.root, None, folder))
    for entry in (each for each in entries.select() if each.source):
        if proposals.is_left_alone(entry.path) or (text := entries.text(entry)) is None:
            continue
        subject = repr([entry.path, entry.source, entry.changed])
        why = doubts.unstated(entry)
        if why or doubts.disk_for(entry):
            proposals.withdraw(entry.path, [_NAME], keep=(_NAME, subject if why else ""))
        if why:
            found.append(Remark(entry.id, why))
            edits, summary = removal(workspace, entry.path), f"Retire, since {why}: {text}"
            draft = CURATOR.draft("forget", edits, summary, warnings=[_IF_REWORDED])
            proposals.offer(_NAME, why, draft, subject)
    return found
