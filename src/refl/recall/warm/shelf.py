"""One scope's rows in memory, numbered without gaps so that their bit sets are small."""

from __future__ import annotations

import sys
from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from operator import attrgetter

from refl.recall import bitsets
from refl.recall.table import Field, Indexed

# A term that fewer than one row in this many have is kept as a list of places, which is smaller.
_SPARSE = 256
_LAST = "\U0010ffff"
_rank = attrgetter("importance", "changed", "row")


class Shelf:
    """It never changes, so threads read it with no lock. `with_rows` makes the next one."""

    def __init__(self) -> None:
        self.rows: list[Indexed | None] = []  # by place; None where one has gone
        self._places: dict[str, int] = {}  # by path
        self._numbered: dict[int, Indexed] = {}
        self._postings: dict[str, int | tuple[int, ...]] = {}
        self._vocabulary: list[str] = []  # sorted
        self._expiring: list[tuple[str, int]] = []
        self._expired = "", 0  # on the day that was last asked for
        self._sections: dict[str | None, list[Indexed]] = {}  # each in the order of `_rank`

    def with_rows(self, new: Iterable[Indexed], instead_of: Collection[str] = ()) -> Shelf:
        """`new` is in the order of the rows, and `instead_of` are paths."""
        made = Shelf()
        made.rows, made._places = self.rows.copy(), self._places.copy()
        made._numbered, made._postings = self._numbered.copy(), self._postings.copy()
        made._vocabulary, made._expiring = self._vocabulary, self._expiring.copy()
        made._sections = {name: rows.copy() for name, rows in self._sections.items()}
        made._change(new, instead_of)
        return made

    def __len__(self) -> int:
        return len(self._places)

    def __iter__(self) -> Iterator[Indexed]:
        return filter(None, self.rows)

    def having(self, term: str) -> int:
        kept = self._postings.get(term, 0)
        return kept if isinstance(kept, int) else bitsets.from_rows(kept)

    def starting(self, prefix: str) -> int:
        first, last = (bisect_left(self._vocabulary, each) for each in (prefix, prefix + _LAST))
        rows, listed = 0, list[int]()
        for term in self._vocabulary[first:last]:
            if isinstance(kept := self._postings[term], int):
                rows |= kept
            else:
                listed += kept
        return rows | bitsets.from_rows(listed)

    def expired(self, day: str) -> int:
        if (known := self._expired)[0] != day:
            places = [place for last, place in self._expiring if last < day and self.rows[place]]
            known = self._expired = day, bitsets.from_rows(places)
        return known[1]

    def where(self, field: Field, values: Collection[object]) -> Iterable[Indexed]:
        if field == "row":
            return (self._numbered[row] for row in self._numbered.keys() & values)
        if field == "path":
            return filter(None, (self.rows[self._places[p]] for p in self._places.keys() & values))
        if field == "section":
            return (e for name, found in self._sections.items() if name in values for e in found)
        return (each for each in self if getattr(each, field) in values)

    def foremost(self, section: str) -> Iterator[Indexed]:
        return reversed(self._sections.get(section, []))

    def _change(self, new: Iterable[Indexed], gone: Collection[str]) -> None:
        flips: dict[str, list[int]] = defaultdict(list)  # the places that a term gains or loses
        for place in [self._places.pop(path) for path in gone if path in self._places]:
            old, self.rows[place] = self.rows[place], None
            assert old
            del self._numbered[old.row]
            section = self._sections[old.section]
            del section[bisect_left(section, _rank(old), key=_rank)]
            for term in set(old.terms.split()):
                flips[term].append(place)
        new = list(new)
        for place, row in enumerate(new, len(self.rows)):
            self.rows.append(row)
            self._places[row.path], self._numbered[row.row] = place, row
            if row.expires:
                self._expiring.append((row.expires, place))
            for term in set(row.terms.split()):
                flips[term].append(place)
        for row in sorted(new, key=_rank):
            section = self._sections.setdefault(row.section, [])
            if section and _rank(row) < _rank(section[-1]):
                insort(section, row, key=_rank)
            else:
                section.append(row)
        added = [sys.intern(term) for term in flips if term not in self._postings]
        self._postings |= dict.fromkeys(added, ())
        self._vocabulary = sorted(self._vocabulary + added)
        for term, places in flips.items():
            self._postings[term] = self._flipped(self._postings[term], places)

    def _flipped(self, kept: int | tuple[int, ...], places: list[int]) -> int | tuple[int, ...]:
        if isinstance(kept, int):
            return kept ^ bitsets.from_rows(places)
        listed = tuple({*kept} ^ {*places} if kept else places)
        return listed if len(listed) * _SPARSE < len(self.rows) else bitsets.from_rows(listed)


EMPTY = Shelf()
