"""Transcripts on their way in: redacted, and kept as episodes."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime

from refl.formats.transcripts.detect import Source, read_transcripts
from refl.formats.transcripts.model import Call, Transcript, Turn
from refl.learn.detector.speech import without_injections
from refl.recall import episodes
from refl.scan.secrets import clean
from refl.store.layout import Layout

_BATCH_CHARACTERS, _TURN_OVERHEAD = 500_000, 200


def pieces(source: Source, user: str | None, since: datetime | None = None) -> Iterator[Transcript]:
    for piece in read_transcripts(source, since):
        yield replace(piece, user=user or piece.user)


def redacted(piece: Transcript) -> Transcript:
    return replace(piece, turns=list(map(_redacted, piece.turns)))


class Recorder:
    """Keeps redacted pieces as episodes. Short ones share a transaction, since each is slow."""

    def __init__(self, layout: Layout) -> None:
        self.new_turns = 0
        self._layout = layout
        self._waiting: list[Transcript] = []
        self._characters = 0

    def add(self, piece: Transcript) -> None:
        turns = [turn for turn in map(_as_episode, piece.turns) if turn.text]
        self._waiting.append(replace(piece, turns=turns))
        self._characters += sum(len(turn.text) + _TURN_OVERHEAD for turn in turns)
        if self._characters >= _BATCH_CHARACTERS:
            self.flush()

    def flush(self) -> None:
        waiting, self._waiting, self._characters = self._waiting, [], 0
        self.new_turns += episodes.record(self._layout, *waiting)


def _as_episode(turn: Turn) -> Turn:
    """Without injected blocks: a copy of a memory must not outlive the memory's rollback."""
    if turn.role == "tool" or "<" not in turn.text:
        return turn
    return replace(turn, text=without_injections(turn.text).strip())


def _redacted(turn: Turn) -> Turn:
    tool = turn.tool
    if isinstance(tool, Call) and tool.command:
        tool = replace(tool, command=clean(tool.command))
    expert, shadow = (text and clean(text) for text in (turn.expert, turn.shadow))
    return replace(turn, text=clean(turn.text), tool=tool, expert=expert, shadow=shadow)
