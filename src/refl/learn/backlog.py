"""What a model has yet to read when the day's budget is spent."""

from array import array
from collections import defaultdict
from dataclasses import dataclass, replace

from refl.formats.transcripts.model import Transcript
from refl.learn.bookmarks import Bookmarks, marks_of


@dataclass(frozen=True)
class Unread:
    sessions: int = 0
    user_turns: int = 0


class Backlog:
    def __init__(self) -> None:
        self._marks: dict[str | None, array[int]] = defaultdict(lambda: array("q"))

    def add(self, piece: Transcript) -> None:
        said = replace(piece, turns=[turn for turn in piece.turns if turn.role == "user"])
        self._marks[piece.session].extend(marks_of(said, "model"))

    def unread(self, bookmarks: Bookmarks) -> Unread:
        left = [
            len(set(each) - bookmarks.already_read(list(each))) for each in self._marks.values()
        ]
        return Unread(sum(map(bool, left)), sum(left))
