"""Which turns were said while capture was paused.

A turn is placed by its time, and one without a time between its neighbours' times. If its session
gives no time at all, a turn in a file may be from the day up to the file's last change, and one
that is handed over is taken as said now, unless it was also handed over during a pause.
"""

import math
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b

from refl.formats.times import instant
from refl.formats.transcripts.model import Transcript, Turn
from refl.store.capture import Pause
from refl.store.layout import personal_store

_ZONED = re.compile(r"(?i)\d[t ]\d\d:?\d\d[\d:.,]* ?(?:z|[+-]\d\d(?::?\d\d)?)$")
_CLOCK = re.compile(r"\d{4}-\d\d-\d\d[Tt ]\d\d:\d\d:\d\d[\d.,]*$")
_ANY_TIME_THAT_DAY = 38 * 3600  # seconds from its midnight or noon, in any zone
# Without a bound, one pause would keep out every later file that has no times.
_LONGEST_UNDATED_SESSION = 24 * 3600

_Span = tuple[float, float]  # the earliest and the latest that a turn can have been said


@dataclass
class _Session:
    latest: _Span | None = None  # of its last turn with a time
    had_pause: bool = False
    withholds_answer: bool = False  # until the person speaks again


class Pauses:
    def __init__(self, pauses: Sequence[Pause], file_changed: float | None, keep: bool) -> None:
        """For one source. With `keep`, what has no time and comes during a pause is noted."""
        self._spans = [
            (each.start.timestamp(), each.end.timestamp() if each.end else math.inf)
            for each in pauses
        ]
        self._is_paused = any(each.end is None for each in pauses)
        self._file_changed, self._keep = file_changed, keep
        self._noted_in = personal_store().with_name("paused-turns")
        self._sessions: dict[tuple[str | None, str | None], _Session] = {}

    def reasons(self, piece: Transcript) -> list[str | None]:
        """Why each turn is left out: `paused`, `pause` or `undated`. None if it is not."""
        if self._is_paused:
            self._note(piece)
            return ["paused"] * len(piece.turns)
        session = self._sessions.setdefault((piece.session, piece.user), _Session())
        reasons: list[str | None] = []
        for turn, span in zip(piece.turns, self._spans_of(piece, session), strict=True):
            reason = self._reason(piece, turn, span)
            session.had_pause |= reason == "pause"
            if turn.role == "user":
                session.withholds_answer = reason == "pause"
            # An answer repeats its question, and a host's summary repeats the session.
            elif session.withholds_answer or (session.had_pause and turn.role == "system"):
                reason = "pause"
            reasons.append(reason)
        return reasons

    def _reason(self, piece: Transcript, turn: Turn, span: _Span | None) -> str | None:
        if span:
            return "pause" if self._overlaps(*span) else None
        if self._noted and _mark(piece, turn) in self._noted:
            return "pause"
        changed = self._file_changed
        is_unsure = changed and self._overlaps(changed - _LONGEST_UNDATED_SESSION, changed)
        return "undated" if is_unsure else None

    def _overlaps(self, earliest: float, latest: float) -> bool:
        return any(start <= latest and earliest <= end for start, end in self._spans)

    def _spans_of(self, piece: Transcript, session: _Session) -> list[_Span | None]:
        spans = [_span(turn.timestamp) for turn in piece.turns]
        following: list[_Span | None] = []
        for span in reversed(spans):
            following.append(span or (following[-1] if following else None))
        for place, after in enumerate(reversed(following)):
            if spans[place]:
                session.latest = spans[place]
            elif before := session.latest:
                ends = (*before, *(after or (self._file_changed or time.time(),)))
                spans[place] = min(ends), max(ends)
            else:
                spans[place] = after
        return spans

    @cached_property
    def _noted(self) -> set[bytes]:
        try:
            return set(self._noted_in.read_bytes().split())
        except FileNotFoundError:
            return set()

    def _note(self, piece: Transcript) -> None:
        undated = (turn for turn in piece.turns if not instant(turn.timestamp))
        if self._keep and (new := {_mark(piece, turn) for turn in undated} - self._noted):
            self._noted_in.parent.mkdir(parents=True, exist_ok=True)
            self._noted_in.touch(0o600)
            with self._noted_in.open("ab", buffering=0) as file:
                file.write(b"\n" + b"\n".join(new))
            self._noted.update(new)


def _span(timestamp: str | None) -> _Span | None:
    if not timestamp or not (moment := instant(timestamp)):
        return None
    seconds = moment.timestamp()
    if timestamp.endswith("Z") or _ZONED.search(timestamp):
        return seconds, seconds
    if _CLOCK.match(timestamp):  # in UTC, or by this machine's clock
        local = moment.replace(tzinfo=None).timestamp()
        return min(seconds, local), max(seconds, local)
    return seconds - _ANY_TIME_THAT_DAY, seconds + _ANY_TIME_THAT_DAY


def _mark(piece: Transcript, turn: Turn) -> bytes:
    """Without the turn's id, which may be only its place in the list that it came in."""
    seed = repr((piece.session, turn.role, turn.text))
    return blake2b(seed.encode(), digest_size=8).hexdigest().encode()
