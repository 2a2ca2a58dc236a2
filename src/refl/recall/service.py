"""Recall, context and indexing, as `Store` offers them. This is where uses are counted."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from refl.errors import Failed
from refl.recall import search, usage
from refl.recall.candidates import Candidate
from refl.recall.encoders import Encoders, Settings
from refl.recall.entry_ranking import EntryRanking
from refl.recall.hits import Hit
from refl.recall.index import ApprovedEntries, approved_entries
from refl.recall.query import View
from refl.recall.table import scopes_of
from refl.recall.vectors import Vectors
from refl.store.layout import Layout
from refl.store.ledger import Ledger

if TYPE_CHECKING:
    from refl.recall.context import Block
    from refl.recall.table import Indexed
    from refl.recall.turns import Turns

_NEARLY_BEST = 0.85  # of the best turn's score


class Recall:
    def __init__(
        self,
        layout: Layout,
        view: View,
        entries: Callable[[], AbstractContextManager[ApprovedEntries]],
        encoders: Encoders,
        note_use: Callable[[Iterable[str]], None],
    ) -> None:
        self._layout, self._view = layout, view
        self._entries, self._encoders, self._note_use = entries, encoders, note_use

    @classmethod
    def once(cls, layout: Layout, ledger: Ledger, settings: Settings, view: View) -> "Recall":
        """For one operation, which opens the index itself."""
        entries = partial(approved_entries, layout, ledger, scopes_of(view.user))
        return cls(layout, view, entries, Encoders(settings), partial(usage.note, layout))

    def search(
        self, query: str, k: int, episodes: bool, explain: bool, nearest: bool = False
    ) -> list[Hit]:
        self._encoders.leave_out_presets_unless_latin(query)
        with self._entries() as entries:
            entries.warn_of_strays(self._view)
            ranking = EntryRanking(entries, self._view, query, is_a_prompt=nearest)
            found = search.ranked(ranking, query, k, self._encoders, nearest=nearest)
            pairs = list(islice(search.hits(ranking, found, explain), k))
        if episodes:
            pairs += self._search_turns(query, k, explain)
        pairs = sorted(pairs, key=lambda pair: -pair[0].score)[:k]
        self._note_use(_used(pairs))
        return [hit for hit, _ in pairs]

    def rows_of(self, hits: list[Hit]) -> dict[str | None, "Indexed"]:
        """By path."""
        with self._entries() as entries:
            found = entries.where("path", [hit.path for hit in hits if hit.path])
        return {row.path: row for row in found}

    def around(self, id: str, before: int, after: int) -> list[Hit]:
        with _turns(self._layout, self._view) as turns:
            return turns.around(id, before, after)

    def context(self, query: str | None, skills: Sequence[str], budget: int) -> "Block":
        from refl.recall.joined import Joined, Source
        from refl.recall.prompt_block import prompt_block

        with self._entries() as entries:
            joined = Joined([Source(self._layout, entries, self._view, self._note_use)])
            return prompt_block(joined, self._encoders, query or "", skills, budget)

    def _search_turns(self, query: str, k: int, explain: bool) -> list[tuple[Hit, Candidate]]:
        from refl.recall import episodes
        from refl.recall.turn_ranking import TurnRanking

        if not episodes.exist(self._layout):
            return []
        with _turns(self._layout, self._view) as turns:
            ranking = TurnRanking(turns, query)
            found = search.ranked_turns(ranking, query, k, self._encoders)
            return list(islice(search.hits(ranking, found, explain), k))


def index_all(
    layout: Layout, ledger: Ledger, settings: Settings, on_progress: Callable[[int, int], None]
) -> dict[str, int | None]:
    """Do now, for every user and project, what searches would do bit by bit."""
    from refl.recall.turn_ranking import TurnRanking

    encoders = Encoders(settings)
    embedders = encoders.usable - {"reranker"}

    def job(vectors: Vectors) -> int:
        return vectors.embed(vectors.missing(), on_progress=on_progress)

    if layout.database:
        from refl.recall.postgres.entry_sync import rebuild

        rebuild(layout)
    with approved_entries(layout, ledger) as entries:
        count = entries.count()
        embedded = encoders.with_vectors(EntryRanking(entries, None, ""), job) or 0
    with _turns(layout, None) as turns:
        ranking = TurnRanking(turns, "")
        done = encoders.with_vectors(ranking, job), encoders.with_word_vectors(ranking, job)
        embedded += max(each or 0 for each in done)
    if embedders - encoders.usable:
        raise Failed("The embedder failed", "Run `refl doctor`.")
    return {"entries": count, "turns": turns.count, "embedded": embedded if embedders else None}


def _turns(layout: Layout, view: View | None) -> AbstractContextManager["Turns"]:
    from refl.recall import episodes

    return episodes.turns_in(layout, view)


def _used(pairs: list[tuple[Hit, Candidate]]) -> Iterator[str]:
    """Every entry, and the turns that were the answer rather than its setting."""
    best = max((hit.score for hit, _ in pairs if not hit.reviewed), default=0)
    for hit, candidate in pairs:
        if hit.reviewed:
            yield usage.key_of("skill" if hit.tier == "procedural" else "memory", hit.id)
        elif hit.score >= _NEARLY_BEST * best and (candidate.matched or hit.score == best):
            yield usage.key_of("turn", hit.id)
