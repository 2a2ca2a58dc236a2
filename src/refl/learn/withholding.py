"""Taking out of sessions what was not to be remembered, with the agent's answers to it."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import dropwhile, islice
from typing import Literal

from refl.formats.transcripts.model import Transcript, Turn
from refl.formats.transcripts.pieces import MOST_TEXT, MOST_TURNS
from refl.learn.discretion import Parted, telling_terms, without_confidences, without_private_blocks

_MOST_CONFIDENCES = 100  # sentences of a session that its later turns are compared with
_MOST_COPIES = 3
_STEM = 5  # letters, so that "my allergy" finds "allergic"


@dataclass
class Screened:
    piece: Transcript  # without what is withheld
    share: float  # of the most that a piece can hold
    originals: dict[int, Turn] = field(default_factory=dict)  # the turns that changed, by place

    def change(self, place: int, turn: Turn) -> None:
        if turn != self.piece.turns[place]:
            self.originals.setdefault(place, self.piece.turns[place])
            self.piece.turns[place] = turn

    def blank(self, place: int) -> None:
        turn = self.piece.turns[place]
        self.change(place, Turn(turn.id, turn.role, "", timestamp=turn.timestamp))


_Place = tuple[Screened, int]
# What a request not to remember covers that has yet to be said.
Reach = Literal["answer", "next", "all"]


def screened(pieces: Iterable[Transcript]) -> Iterator[Screened]:
    """A request can mean an earlier turn, so the latest pieces are held back."""
    waiting: deque[Screened] = deque()
    sessions: dict[tuple[str | None, str | None], _Session] = {}
    load = 0.0
    for piece in pieces:
        waiting.append(Screened(replace(piece, turns=list(piece.turns)), _share(piece)))
        session = sessions.pop(_key(piece), None) or _Session()
        session.screen(waiting)
        if session != _Session():
            sessions[_key(piece)] = session
        load += waiting[-1].share
        while load >= 2 and len(waiting) > 1:
            load -= waiting[0].share
            yield waiting.popleft()
    yield from waiting


def carried_over(piece: Transcript, reach: Reach | None) -> tuple[list[Turn], Reach | None]:
    """For a session that comes in parts: this part's turns without what an earlier part asked to
    withhold, and what is asked of the next. The part's own requests are left to `screened`."""
    session = _Session([], bool(reach), reach == "next", reach == "all")
    session.screen(deque([Screened(replace(piece, turns=list(piece.turns)), 0)]))
    spoken = [place for place, turn in enumerate(piece.turns) if turn.role == "user"]
    free = {None: [0], "answer": spoken, "next": spoken[1:], "all": []}[reach]
    turns = piece.turns[free[0] :] if free else []
    if session.withholds_all or session.withholds_next:
        return turns, "all" if session.withholds_all else "next"
    return turns, "answer" if session.withholds_answer else None


@dataclass
class _Session:
    confidences: list[set[str]] = field(default_factory=list)  # the terms of each sentence
    withholds_answer: bool = False  # until the person speaks again
    withholds_next: bool = False
    withholds_all: bool = False

    def screen(self, waiting: deque[Screened]) -> None:
        """Go through the newest piece."""
        newest = waiting[-1]
        for place, turn in enumerate(newest.piece.turns):
            if self.withholds_all or (self.withholds_answer and turn.role != "user"):
                newest.blank(place)
            elif turn.role == "user":
                self._screen_typed(waiting, place)
            else:
                self._screen_untyped(newest, place)

    def _screen_typed(self, waiting: deque[Screened], place: int) -> None:
        turn = waiting[-1].piece.turns[place]
        blocks = without_private_blocks(turn.text, is_typed=True)
        request = without_confidences(blocks.kept)
        withheld = [blocks.withheld, turn.text if self.withholds_next else request.withheld]
        kept = "" if self.withholds_next or request.session else request.kept
        spoken = [(waiting[-1], place)]
        if request.session:
            for earlier, at in _backwards(waiting, *spoken[0]):
                earlier.blank(at)
        elif request.previous or request.topic:
            for earlier, at in _exchange_meant(_backwards(waiting, *spoken[0]), request):
                if earlier.piece.turns[at].role == "user":
                    withheld.append(earlier.piece.turns[at].text)
                    spoken.append((earlier, at))
                earlier.blank(at)
        self.withholds_answer = kept != turn.text
        self.withholds_next, self.withholds_all = request.next, request.session
        if self.withholds_answer:
            waiting[-1].change(place, replace(turn, text=kept))
            sentences = re.split(r"[.!?]\s|\n", "\n".join(withheld))
            self.confidences += filter(None, map(telling_terms, sentences))
            del self.confidences[:-_MOST_CONFIDENCES]
            # What is typed in answer to a tool call is also in that call's result, just before.
            for each in spoken:
                for earlier, at in islice(_backwards(waiting, *each), _MOST_COPIES):
                    self._screen_untyped(earlier, at)

    def _screen_untyped(self, screened: Screened, place: int) -> None:
        turn = screened.piece.turns[place]
        if turn.role != "user" and (text := self._without_echoes(turn.text)) != turn.text:
            # A call's command is also kept apart from its text.
            screened.change(place, replace(turn, text=text, tool=None))

    def _without_echoes(self, text: str) -> str:
        """Later answers and summaries bring up what was said."""
        text = without_private_blocks(text, is_typed=False).kept if "<" in text else text
        if self.confidences and self._echoes(text):
            return "".join(line for line in text.splitlines(True) if not self._echoes(line))
        return text

    def _echoes(self, text: str) -> bool:
        found = telling_terms(text)
        return any(2 * len(each & found) >= len(each) for each in self.confidences)


def _backwards(waiting: deque[Screened], last: Screened, place: int) -> Iterator[_Place]:
    """The turns of a piece's session that came before this place in it, the latest first."""
    for each in dropwhile(lambda each: each is not last, reversed(waiting)):
        if _key(each.piece) == _key(last.piece):
            end = place if each is last else len(each.piece.turns)
            yield from ((each, at) for at in reversed(range(end)))


def _exchange_meant(earlier: Iterator[_Place], request: Parted) -> list[_Place]:
    """The last user turn on the request's topic, or else the last of all, with its answers."""
    topic = {term[:_STEM] for term in request.topic}
    exchange: list[_Place] = []
    latest: list[_Place] = []
    for each, at in earlier:
        exchange.append((each, at))
        if (turn := each.piece.turns[at]).role == "user":
            if not topic or any(term[:_STEM] in topic for term in telling_terms(turn.text)):
                return exchange
            latest, exchange = latest or exchange, []
    return latest if request.previous else []


def _key(piece: Transcript) -> tuple[str | None, str | None]:
    return piece.session, piece.user


def _share(piece: Transcript) -> float:
    characters = sum(len(turn.text) for turn in piece.turns)
    return max((len(piece.turns) + 1) / MOST_TURNS, characters / MOST_TEXT)
