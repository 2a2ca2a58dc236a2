"""One run of the curator."""

import time
from collections.abc import Callable, Set
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from refl.curate import overlaps, promotion, removals, rules
from refl.curate.outdated import Remark, mend_outdated
from refl.curate.proposals import Proposals
from refl.curate.unstated import retire_unstated
from refl.learn import insights
from refl.learn.helpers import helpers_for
from refl.propose.admission import admission
from refl.propose.staging import Staging
from refl.propose.workspace import Workspace
from refl.recall import archive, episodes, tiers, usage
from refl.recall.index import approved_entries

_INSIGHT_REACH = 1000  # entries


@dataclass
class Curation(Staging):
    stale: list[tiers.Activity] = field(default_factory=list)
    compacted: archive.Compaction = field(default_factory=archive.Compaction)
    outdated: list[Remark] = field(default_factory=list)  # whether or not a change is staged
    unchecked: list[Remark] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        stale = [each.to_json() for each in self.stale]
        return super().to_json() | {
            "stale": stale,
            "compacted": vars(self.compacted),
            "outdated": [each._asdict() for each in self.outdated],
            "unchecked": [each._asdict() for each in self.unchecked],
        }


def curate(
    workspace: Workspace,
    folder: Path,
    on_progress: Callable[[int, int], None],
    left_alone: Set[str] = frozenset(),
) -> Curation:
    """`folder` is in the project that entries are checked against. `left_alone` holds paths."""
    layout, settings, result = workspace.layout, workspace.settings, Curation()
    proposals = Proposals(workspace, result, left_alone)
    with approved_entries(layout, workspace.ledger) as entries:
        activity = tiers.activity_of(layout, entries)
        result.stale = [each for each in activity if each.is_idle(settings["stale_days"])]
        # In this order, so that an entry is not archived while its twin is merged into it.
        removals.drop_expired(proposals, entries)
        result.outdated = retire_unstated(proposals, entries, folder)
        naming_what_is_gone, result.unchecked = mend_outdated(proposals, entries, folder)
        result.outdated += naming_what_is_gone
        overlaps.merge_overlaps(proposals, entries, on_progress)
        idle = [each for each in activity if each.is_idle(settings["archive_days"])]
        removals.archive_unused(proposals, entries, idle)
        if episodes.exist(layout):
            uses = usage.counts(layout)
            with episodes.opened(layout) as kept:
                said = promotion.often_recalled(kept, uses, settings["recalls_to_promote"])
                before = time.time() - settings["compact_days"] * 86_400
                result.compacted = kept.compact(before)
            promotion.promote(proposals, entries, said)
        # A rule made from an outdated entry could ask for a command that is gone.
        outdated = {each.id for each in result.outdated}
        proposals.leave_alone(each.entry.path for each in activity if each.entry.id in outdated)
        rules.propose_rules(proposals, entries)
    proposals.finish()
    result += _insights(workspace, proposals)
    return result


def _insights(workspace: Workspace, proposals: Proposals) -> Staging:
    with (
        admission(workspace) as gate,
        helpers_for(workspace.settings, None, layout=workspace.layout) as helpers,
    ):
        if any(item.entry and item.entry.traits.is_derived for item in gate.known.pending()):
            return Staging()  # a large store has topics without end, so a few wait at a time
        newest = gate.known.approved.newest(_INSIGHT_REACH)
        staying = [(path, entry) for path, entry in newest if not proposals.is_busy(path)]
        return insights.propose(workspace, gate, helpers, staying)
