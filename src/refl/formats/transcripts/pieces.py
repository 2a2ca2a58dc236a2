"""Gathering what a reader finds into pieces of bounded size, each with a session id."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from refl.formats.transcripts.model import Part, Transcript, Turn
from refl.store.files import sha256

MOST_TURNS = 1000
MOST_TEXT = 1_000_000

_Key = tuple[str | int, str | None, bool]


def pieces(parts: Iterable[Part]) -> Iterator[Transcript]:
    """The bounds hold for all open pieces together, because a file can interleave sessions."""
    open_pieces: dict[_Key, Transcript] = {}
    names, turns, text = _Names(), 0, 0
    for part in parts:
        key = part.session or part.place, part.user, part.scripted
        size = sum(map(_size, part.turns))
        full = turns + len(part.turns) > MOST_TURNS or text + size > MOST_TEXT
        if full or len(open_pieces) > MOST_TURNS:
            yield from map(names.named, open_pieces.items())
            open_pieces, turns, text = {}, 0, 0
        if (piece := open_pieces.get(key)) is None:
            piece = Transcript(part.format, part.session, part.user, scripted=part.scripted)
            open_pieces[key] = piece
        piece.turns += part.turns
        piece.folder = piece.folder or part.folder
        piece.repository = piece.repository or part.repository
        piece.outcome = part.outcome or piece.outcome
        turns, text = turns + len(part.turns), text + size
    yield from map(names.named, open_pieces.items())


def in_pieces(whole: Transcript) -> Iterator[Transcript]:
    """A session that is at hand in full."""
    part = Part(**vars(whole))
    return pieces(replace(part, turns=[turn]) for turn in whole.turns)


def _size(turn: Turn) -> int:
    return len(turn.text) + len(turn.expert or "") + len(turn.shadow or "")


class _Names:
    """Ids for sessions that have none: from the opening alone, so that they stay as it grows."""

    def __init__(self) -> None:
        self._given: dict[_Key, str] = {}
        self._uses: Counter[str] = Counter()

    def named(self, item: tuple[_Key, Transcript]) -> Transcript:
        key, piece = item
        if piece.session is None:
            if key not in self._given:
                self._given[key] = self._new(piece.turns)
            piece.session = self._given[key]
        return piece

    def _new(self, turns: list[Turn]) -> str:
        spoken = (turn for turn in turns if turn.role == "user")
        opening = next(spoken, turns[0] if turns else None)
        seed = f"{opening.timestamp} {opening.text}" if opening else ""
        name = f"session-{sha256(seed.encode())[:8]}"
        self._uses[name] += 1
        return name if self._uses[name] == 1 else f"{name}-{self._uses[name]}"
