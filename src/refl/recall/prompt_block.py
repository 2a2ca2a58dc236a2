"""A prompt block for a query, from the stores in view."""

from collections.abc import Sequence

from refl.recall import search
from refl.recall.context import Block, build
from refl.recall.encoders import Encoders
from refl.recall.entry_ranking import EntryRanking
from refl.recall.index import ApprovedEntries
from refl.recall.joined import Joined
from refl.recall.query import View
from refl.recall.table import Indexed

_MOST_RELEVANT = 60


def prompt_block(
    joined: Joined, encoders: Encoders, query: str, skills: Sequence[str], budget: int
) -> Block:
    encoders.leave_out_presets_unless_latin(query)

    def answers(entries: ApprovedEntries, view: View) -> list[Indexed]:
        entries.warn_of_strays(view)
        if not query.strip():
            return []
        ranking = EntryRanking(entries, view, query)
        found = search.ranked(ranking, query, _MOST_RELEVANT, encoders)
        return [ranking.loaded[each.row] for each in found[:_MOST_RELEVANT]]

    relevant = joined.find(answers)
    block = build(joined, relevant if query.strip() else None, skills, budget)
    # That a skill is listed is no sign that it is of use.
    joined.note_use([each for each in block.included if not each.is_skill or each.id in skills])
    return block
