"""Transcripts on their way in: without what is excluded, private or secret; kept as episodes."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import datetime

from refl.formats.transcripts.model import Call, Transcript, Turn
from refl.formats.transcripts.pieces import in_pieces
from refl.hosts.transcripts import Source, name_of, read_transcripts
from refl.learn.detector.speech import without_injections
from refl.learn.leaving_out import Sieve, Tally
from refl.learn.withholding import Screened, screened
from refl.notices import notify
from refl.recall import episodes
from refl.secrets import redact
from refl.store.layout import Layout
from refl.text import count

_BATCH_CHARACTERS, _TURN_OVERHEAD = 2_000_000, 200
LONGEST_TEXT = 2_000_000  # characters
_LONGEST_SECRET = 25_000


def pieces(
    source: Source | Transcript,
    user: str | None,
    since: datetime | None = None,
    retract: Callable[[Screened], None] | None = None,
    tally: Tally | None = None,
    keep: bool = True,
) -> Iterator[Transcript]:
    """The one way in, so whatever the person chose not to capture ends here.

    That is counted in `tally`, or else said. `retract` is given each piece that had words which
    are not to be remembered. Unless `keep`, nothing is written.
    """
    own_tally = Tally()
    if isinstance(source, Transcript):
        given, source = in_pieces(source), ()
    else:
        given = read_transcripts(source, since)
    sieve = Sieve(source, tally or own_tally, keep)
    cut: list[str] = []  # the ids of turns that were too long
    withheld = 0
    read = (replace(each, user=user or each.user) for each in given)
    for each in screened(filter(sieve.admits, read)):
        withheld += sum(turn.role == "user" for turn in each.originals.values())
        if retract and each.originals:
            retract(each)
        # After the screening, since "forget that" can be said in a pause, or mean a turn in one.
        if (piece := sieve.outside_pauses(each.piece)) is None:
            continue
        turns = [_with_texts(turn, _shortened) if _is_long(turn) else turn for turn in piece.turns]
        cut += [turn.id for turn in piece.turns if _is_long(turn)]
        yield replace(piece, turns=turns)
    for left_out in own_tally.left_out():
        notify(f"Left out {left_out}.")
    if withheld:
        turns_said = count(withheld, "user turn")
        notify(f"{name_of(source)}: left out what was not to be remembered, in {turns_said}.")
    if cut:
        notify(
            f"{name_of(source)}: left out the middle of {count(len(cut), 'turn')} of over "
            f"{LONGEST_TEXT:,} characters, from turn {cut[0]:.60}."
        )


def redacted(piece: Transcript) -> Transcript:
    return replace(piece, turns=[_with_texts(turn, redact) for turn in piece.turns])


def as_episodes(piece: Transcript) -> Transcript:
    return replace(piece, turns=[turn for turn in map(_as_episode, piece.turns) if turn.text])


class Recorder:
    """Keeps redacted pieces as episodes. Short ones share a transaction, since each is slow."""

    def __init__(self, layout: Layout) -> None:
        self.new_turns = 0
        self._layout = layout
        self._waiting: list[Transcript] = []
        self._characters = 0

    def add(self, piece: Transcript) -> None:
        self._waiting.append(piece := as_episodes(piece))
        self._characters += sum(len(turn.text) + _TURN_OVERHEAD for turn in piece.turns)
        if self._characters >= _BATCH_CHARACTERS:
            self.flush()

    def flush(self) -> None:
        self.new_turns += episodes.record(self._layout, *self._waiting)
        self._waiting, self._characters = [], 0


def _as_episode(turn: Turn) -> Turn:
    """Without injected blocks: a copy of a memory must not outlive the memory's rollback."""
    if turn.role == "tool" or "<" not in turn.text:
        return turn
    return replace(turn, text=without_injections(turn.text).strip())


def _is_long(turn: Turn) -> bool:
    return max(len(turn.text), len(turn.expert or ""), len(turn.shadow or "")) > LONGEST_TEXT


def _shortened(text: str) -> str:
    if len(text) <= LONGEST_TEXT:
        return text
    # Half a secret has no known shape, so each end is redacted first, and then loses its edge.
    head, tail = redact(text[: LONGEST_TEXT // 2]), redact(text[-LONGEST_TEXT // 2 :])
    return f"{head[:-_LONGEST_SECRET]} […] {tail[_LONGEST_SECRET:]}"


def _with_texts(turn: Turn, change: Callable[[str], str]) -> Turn:
    tool = turn.tool
    if isinstance(tool, Call) and tool.command and (line := change(tool.command)) != tool.command:
        tool = replace(tool, command=line)
    text = change(turn.text)
    if text == turn.text and tool is turn.tool and not turn.expert and not turn.shadow:
        return turn
    expert, shadow = (change(each) if each else each for each in (turn.expert, turn.shadow))
    return replace(turn, text=text, tool=tool, expert=expert, shadow=shadow)
