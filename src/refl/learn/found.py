"""A lesson on its way to the queue, with its session and its draft."""

from datetime import date
from typing import NamedTuple

from refl.learn.lesson import Lesson
from refl.learn.session import Findings
from refl.store.change import Change


class Found(NamedTuple):
    session: Findings
    lesson: Lesson
    draft: Change
    number: int  # counts the run's lessons, session by session

    @property
    def day(self) -> str:
        return self.lesson.entry.created or str(date.today())

    def was_said_before(self, other: "Found") -> bool:
        """For lessons that a model found. Within a session, the last saying of each counts."""
        if self.session is other.session:
            return self._last_turn() < other._last_turn()
        return (self.day, self.number) < (other.day, other.number)

    def _last_turn(self) -> int:
        quoted = {each.turn for each in self.lesson.evidence}
        return max(n for n, turn in enumerate(self.session.read_by_model) if turn in quoted)
