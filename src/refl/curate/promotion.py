"""Proposing, as a memory, what a user said and searches keep finding."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from refl.claims.relation import relate
from refl.curate.proposals import CURATOR, Proposals
from refl.formats.memory import SHARED, folder_for, folder_of
from refl.propose.memories import draft_memory
from refl.recall import usage
from refl.recall.episode_store import Episodes
from refl.recall.index import ApprovedEntries
from refl.recall.turns import Recorded
from refl.store.change import Evidence
from refl.store.entry import Entry
from refl.text import count

# Anything longer, or of several lines, is likely a paste: not the user's own words.
_MOST_CHARACTERS, _MOST_LINES, _FEWEST_TERMS = 500, 3, 2


class Recalled(NamedTuple):
    turn: Recorded
    text: str
    times: int


def often_recalled(episodes: Episodes, uses: Mapping[str, usage.Use], least: int) -> list[Recalled]:
    """Users' statements only. A tool's or an assistant's text could be anyone's."""
    prefix = usage.key_of("turn", "")
    often = {
        key.removeprefix(prefix): use.times
        for key, use in uses.items()
        if key.startswith(prefix) and use.times >= least
    }
    said = [e for e in episodes.with_ids(often) if e.role == "user" and e.length >= _FEWEST_TERMS]
    found = (Recalled(turn, text, often[turn.id]) for turn, text in episodes.read(said))
    return sorted((each for each in found if _is_statement(each.text)), key=lambda e: -e.times)


def promote(proposals: Proposals, entries: ApprovedEntries, recalled: list[Recalled]) -> None:
    for turn, quote, times in recalled:
        # In a shared entry, "I" would be nobody.
        text = f"{turn.name}: {quote}" if turn.name and not turn.user else quote
        entry = Entry(text, "fact", user=turn.user or None, project=turn.project)
        if _is_settled(entries, entry):
            continue
        evidence = (Evidence(turn.session, turn.turn, quote),)
        source = replace(CURATOR, session=turn.session, evidence=evidence)
        why = f"recalled {count(times, 'time')}"
        proposals.offer("promote", why, draft_memory(entry, source), subject=turn.id)


def _is_statement(text: str) -> bool:
    is_short = len(text) <= _MOST_CHARACTERS and text.count("\n") < _MOST_LINES
    return is_short and "```" not in text and not text.rstrip().endswith(("?", "\uff1f"))


def _is_settled(entries: ApprovedEntries, new: Entry) -> bool:
    """An approved entry says so already, or says otherwise, and it outranks an episode."""
    return any(
        folder_of(path) in (SHARED, folder_for(new.user))
        and old.project in (None, new.project)
        and relate(old.text, new.text)
        for path, old in entries.near(new.text, 10)
    )
