"""Reading what `tally` noted. What counts once is there once.

Each lesson that each session is served has a row, so those are counted by the database.
"""

from collections.abc import Collection
from typing import Any, NamedTuple

from refl.formats.memory import folder_for
from refl.recall import counts
from refl.recall.counts import EVENT_COLUMNS
from refl.recall.tally import BY_THE_HOOK, Event
from refl.store.layout import Layout


def of(layout: Layout, folders: Collection[str] | None = None) -> list[Event]:
    """Of the users whose entries are in these folders. None stands for everyone."""
    found = counts.of(layout).select(f"SELECT {EVENT_COLUMNS} FROM noted", (), folders)
    return list(map(Event._make, found))


class Noted(NamedTuple):
    """A store's events between two times, of one user or of everyone."""

    layout: Layout
    since: float = float("-inf")
    until: float = float("inf")
    user: str | None = None  # empty for the sessions of no user

    def all_but_served(self) -> list[Event]:
        query = f"SELECT {EVENT_COLUMNS} FROM chosen WHERE what != 'served'"
        return list(map(Event._make, self._select(query)))

    def times_served(self) -> dict[str, int]:
        """For each lesson, to how many sessions."""
        once = """SELECT DISTINCT id, session, "user" FROM chosen WHERE what = 'served'"""
        return dict(self._select(f"SELECT id, count(*) FROM ({once}) AS once GROUP BY id"))

    def sessions_served(self, ids: Collection[str]) -> set[tuple[str, str]]:
        """Those that were served any of a few lessons, each with its user."""
        query = f"""SELECT session, "user" FROM chosen
                    WHERE what = 'served' AND id IN ({", ".join("?" * len(ids))})"""
        return set(self._select(query, *ids))

    def session_starts(self) -> list[Event]:
        """For each session in which something was served or stopped, one event with no lesson."""
        query = f"""SELECT 'served', '', min(time), session, "user", project FROM chosen
                    WHERE what IN {BY_THE_HOOK} GROUP BY session, "user", project"""
        return [Event(*each) for each in self._select(query)]

    def lessons(self) -> set[str]:
        return {id for (id,) in self._select("SELECT DISTINCT id FROM chosen")}

    def _select(self, query: str, *values: object) -> list[Any]:
        chosen, given = "time BETWEEN ? AND ?", list[object]([self.since, self.until])
        folders = None if self.user is None else [folder_for(self.user or None)]
        if self.user is not None:
            chosen, given = f'{chosen} AND "user" = ?', [*given, self.user]
        query = f", chosen AS (SELECT * FROM noted WHERE {chosen}) {query}"
        return counts.of(self.layout).select(query, [*given, *values], folders)
