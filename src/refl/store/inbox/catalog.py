"""Finding changes by their cards, in SQL that SQLite and PostgreSQL both take."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from heapq import nlargest
from typing import Any, NamedTuple

from refl.store.inbox.cards import label, searchable, stem_labels
from refl.store.inbox.interface import Shelf, Wanted

_MOST_PER_STEM = 40  # keeps the work for one text from growing with the queue


class Found(NamedTuple):
    id: str
    place: str  # in the shelf's order; a page begins after one
    source: str


class Catalog(ABC):
    _POSITION: str  # the function that finds one text in another

    @abstractmethod
    def _select(self, query: str, values: Sequence[object]) -> list[Any]:
        """`query` has a ? for each value."""

    def cards(self, wanted: Wanted, after: str = "", limit: int | None = None) -> list[Found]:
        """Pending changes come best supported first, and the others newest first."""
        is_pending = wanted.shelf == "inbox"
        place, later, order = ("c.rank", ">", "ASC") if is_pending else ("c.age", "<", "DESC")
        source, values = self._source(wanted)
        if after:
            source, values = f"{source} AND {place} {later} ?", [*values, after]
        # As an expression it has no index, so that no planner walks all users' changes in order.
        key = f"{place} || ''" if wanted.link or wanted.owners else place
        most = "" if limit is None else f"LIMIT {limit:d}"
        query = f"SELECT c.id, {place}, c.source {source} ORDER BY {key} {order} {most}"
        return list(map(Found._make, self._select(query, values)))

    def count(self, wanted: Wanted) -> int:
        source, values = self._source(wanted)
        return int(self._select(f"SELECT count(*) {source}", values)[0][0])

    def nearest(self, text: str, shelf: Shelf, k: int, *, is_shared: bool) -> list[str]:
        """The memories that share most words with a text: shared ones, or else named users'."""
        if not (labels := stem_labels(text, is_shared=is_shared)):
            return []
        newest = (
            "SELECT * FROM (SELECT label, id FROM change_labels WHERE label = ? AND shelf = ?"
            f" ORDER BY age DESC LIMIT {_MOST_PER_STEM}) AS newest"
        )
        query = " UNION ALL ".join([newest] * len(labels))
        having: dict[int, list[str]] = defaultdict(list)
        for stem, id in self._select(query, [value for each in labels for value in (each, shelf)]):
            having[stem].append(id)
        shared: dict[str, float] = defaultdict(float)
        for ids in having.values():
            for id in ids:
                shared[id] += 1 + 1 / len(ids)  # of equals, a rare word says more
        return nlargest(k, shared, shared.__getitem__)

    def _source(self, wanted: Wanted) -> tuple[str, list[object]]:
        tables, conditions = "changes c", ["c.shelf = ?"]
        values: list[object] = [wanted.shelf]
        if wanted.link:
            tables = "change_labels l CROSS JOIN changes c"  # SQLite then begins with the label
            conditions.append("l.label = ? AND l.shelf = ? AND c.id = l.id")
            values += [label(*wanted.link), wanted.shelf]
        if wanted.owners is not None:
            conditions.append(f"c.owner IN ({', '.join('?' * len(wanted.owners)) or 'NULL'})")
            values += wanted.owners
        if wanted.kind is not None:
            conditions.append(f"{self._POSITION}(c.kinds, ?) > 0")
            values.append(f" {searchable(wanted.kind)} ")
        for word in wanted.words:
            conditions.append(f"{self._POSITION}(c.words, ?) > 0")
            values.append(searchable(word))
        return f"FROM {tables} WHERE {' AND '.join(conditions)}", values
