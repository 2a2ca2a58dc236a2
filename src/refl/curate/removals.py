"""Proposing to take out what has expired or gone unused. A rollback brings either back."""

from refl.curate.proposals import CURATOR, Proposals
from refl.propose.forget import removal
from refl.recall.index import ApprovedEntries
from refl.recall.table import Indexed
from refl.recall.tiers import Activity
from refl.text import count


def drop_expired(proposals: Proposals, entries: ApprovedEntries) -> None:
    for entry in entries.expired():
        _remove(proposals, entries, entry, "drop", f"expired on {entry.expires}")


def archive_unused(proposals: Proposals, entries: ApprovedEntries, idle: list[Activity]) -> None:
    for each in idle:
        if not each.entry.expires:  # one that is meant to last until a day goes on that day
            why = f"unused for {count(int(each.unused_days), 'day')}"
            _remove(proposals, entries, each.entry, "archive", why)


def _remove(
    proposals: Proposals, entries: ApprovedEntries, entry: Indexed, rule: str, why: str
) -> None:
    if proposals.is_busy(entry.path) or (text := entries.text(entry)) is None:
        return
    place = entry.path.rpartition("/")[0] if entry.is_skill else entry.path
    what = f"skill {entry.id}" if entry.is_skill else text
    summary = f"{rule.capitalize()}, {why}: {what}"
    draft = CURATOR.draft("forget", removal(proposals.workspace, place), summary)
    proposals.offer(rule, why, draft)
