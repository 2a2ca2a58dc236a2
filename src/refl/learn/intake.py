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


def pieces(source: Source, user: str | None, since: datetime | None = None) -> Iterator[Transcript]:
    for piece in read_transcripts(source, since):
        yield replace(piece, user=user or piece.user)


def redacted(piece: Transcript) -> Transcript:
    return replace(piece, turns=list(map(_redacted, piece.turns)))


def record(layout: Layout, piece: Transcript) -> int:
    """Without injected blocks: a copy of a memory must not outlive the memory's rollback."""
    turns = (
        replace(turn, text=without_injections(turn.text).strip())
        if turn.role != "tool" and "<" in turn.text
        else turn
        for turn in piece.turns
    )
    return episodes.record(layout, replace(piece, turns=[turn for turn in turns if turn.text]))


def _redacted(turn: Turn) -> Turn:
    tool = turn.tool
    if isinstance(tool, Call) and tool.command:
        tool = replace(tool, command=clean(tool.command))
    expert, shadow = (text and clean(text) for text in (turn.expert, turn.shadow))
    return replace(turn, text=clean(turn.text), tool=tool, expert=expert, shadow=shadow)
