"""From the pieces of transcripts to each session's findings."""

from array import array
from dataclasses import dataclass, field, replace
from datetime import date

from refl.formats.times import instant
from refl.formats.transcripts.model import Transcript, Turn
from refl.learn import intake
from refl.learn.bookmarks import Bookmarks, marks_of
from refl.learn.detector.speech import Speech, sentences
from refl.learn.helpers import Helpers
from refl.learn.repeats import Repeats
from refl.learn.session import Findings, Session
from refl.propose.workspace import Workspace
from refl.recall.episodes import project_of

_MOST_OPEN_SESSIONS = 500


@dataclass
class Batch:
    """What was read since the last time that anything was staged."""

    findings: list[Findings] = field(default_factory=list)
    marks: "array[int]" = field(default_factory=lambda: array("q"))  # the turns that are done with
    user_turns: int = 0
    is_whole: bool = True  # no turn is left for a model to read again


class Reader:
    def __init__(
        self,
        workspace: Workspace,
        bookmarks: Bookmarks,
        helpers: Helpers,
        repeats: Repeats,
        resume: bool,
        keep: bool,
    ) -> None:
        """With `resume`, turns that were read before teach nothing. `keep` records episodes."""
        self._workspace, self._bookmarks, self._helpers = workspace, bookmarks, helpers
        self._repeats, self._resume = repeats, resume
        self._recorder = intake.Recorder(workspace.layout) if keep else None
        self._open: dict[tuple[str | None, str | None], Session] = {}
        self._batch = Batch()

    def read(self, piece: Transcript) -> None:
        self._workspace.require_user(piece.user)
        has_reader = bool(self._helpers.readers_for(piece.format))
        marks = marks_of(piece, "model" if has_reader else "rules")
        # A model's reading costs too much to repeat, even for a file that was asked for by name.
        done = self._bookmarks.already_read(marks) if self._resume or has_reader else set()
        piece, fresh = intake.redacted(piece), [mark not in done for mark in marks]
        session, speeches = self._session(piece), _speeches(piece.turns)
        session.has_news |= not self._resume and not has_reader
        unheard: set[int] = set()  # the turns that a model should have read, and did not
        if has_reader:
            from refl.learn.model_reading import read_windows

            unheard = read_windows(self._helpers, session, piece.turns, speeches, fresh)
        # What only waits for tomorrow's budget is no reason to fall back on the rules.
        failed = set() if self._helpers.out_of_budget else unheard
        self._batch.is_whole &= not unheard
        heard = []
        for place, (turn, is_new) in enumerate(zip(piece.turns, fresh, strict=True)):
            session.has_news |= is_new
            waits = place in unheard and place not in failed
            self._batch.user_turns += is_new and turn.role == "user" and not waits
            if place in speeches:
                by_rules = is_new and (place in failed or not has_reader)
                objects = session.user_spoke(speeches[place], by_rules, provisional=place in failed)
                heard += [(speeches[place], objects)] if is_new else []
            elif turn.role == "assistant":
                session.agent_spoke(turn, is_new)
            elif turn.tool:
                session.tool_used(turn, is_new)
            if is_new and place not in unheard:
                self._batch.marks.append(marks[place])
        self._repeats.hear(piece, heard)
        if self._recorder:
            turns = [turn for turn, is_new in zip(piece.turns, fresh, strict=True) if is_new]
            self._recorder.add(replace(piece, turns=turns))

    def record_waiting_turns(self) -> None:
        if self._recorder:
            self._recorder.flush()

    def finish(self) -> Batch:
        while self._open:
            self._close_oldest()
        batch, self._batch = self._batch, Batch()
        return batch

    def _session(self, piece: Transcript) -> Session:
        session = self._open.pop((piece.session, piece.user), None)
        session = session or Session(piece, self._workspace.settings["focus_days"])
        session.about = replace(piece, turns=[])
        self._open[piece.session, piece.user] = session
        if len(self._open) > _MOST_OPEN_SESSIONS:
            self._close_oldest()
        return session

    def _close_oldest(self) -> None:
        session = self._open.pop(next(iter(self._open)))
        if session.has_news:
            self._batch.findings.append(session.finish(project_of(session.about)))


def _speeches(turns: list[Turn]) -> dict[int, Speech]:
    said = {n: sentences(turn.text) for n, turn in enumerate(turns) if turn.role == "user"}
    return {n: Speech(turns[n], each, _day(turns[n])) for n, each in said.items() if each}


def _day(turn: Turn) -> date:
    time = instant(turn.timestamp)
    return time.date() if time else date.today()
