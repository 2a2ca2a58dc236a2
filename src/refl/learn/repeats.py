"""Counting a person's corrections for `refl report`, and those that say an approved lesson again.

A turn is noted under a digest of itself, so reading it again changes no count.
"""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from hashlib import blake2b
from typing import NamedTuple

from refl.formats.transcripts.model import Transcript, Turn
from refl.learn import intake
from refl.learn.detector.speech import Speech
from refl.learn.lesson import Lesson
from refl.learn.session import Findings
from refl.learn.taught import NEARLY_ALL, Audience, Taught, TaughtIn
from refl.learn.tones import sayings_in
from refl.recall import episodes, tally
from refl.recall.dates import seconds_of
from refl.recall.query import query_terms
from refl.recall.tally import Event
from refl.store.layout import Layout

_UNIQUE_ID = 20  # characters, from which a turn's id is taken to be unique beyond its session


class _Heard(NamedTuple):
    event: Event  # of the turn, which lacks only what it was
    id: str
    audience: Audience


class Repeats:
    def __init__(
        self, stores: Sequence[TaughtIn], projects: list[str] | None, here: str | None
    ) -> None:
        """`stores` are the one that keeps the episodes, and the team's if there is one.

        `projects` name the project in view, and `here` is that of a session which names none.
        """
        self._stores, self._projects, self._here = stores, projects or [], here
        self._heard: dict[tuple[str, str, str], _Heard] = {}
        self._events: dict[Layout, dict[Event, None]] = defaultdict(dict)

    def hear(self, piece: Transcript, new: list[tuple[Speech, bool]]) -> None:
        """Each turn comes with whether it objects to the agent's work. Call it before recording."""
        if not new:
            return
        audience, times = self._audience(piece), self._times(piece)
        project = next(iter(audience.projects), "")
        session, user = piece.session or "", piece.user or ""
        for speech, objects in new:
            turn = speech.turn
            event = Event("", "", times[turn.id], session, user, project, _digest(piece, turn))
            heard = self._heard[session, user, turn.id] = _Heard(event, turn.id, audience)
            self._note(self._stores[0], event._replace(what="spoke", turn=""))
            if objects:
                self._note(self._stores[0], event._replace(what="correction"))
            for store in self._stores_for(heard):
                for each in speech.said:
                    if found := _repeated(store, each.text, objects, audience):
                        self._count(store, found, heard, turn.text)

    def found(self, sessions: list[Findings]) -> None:
        """A turn that gave a rule is a correction. A model's words for it may match a lesson."""
        for lesson in (each for session in sessions for each in session.lessons):
            for heard, quote in self._turns_of(lesson):
                if lesson.entry.type == "playbook" and not lesson.unsure:
                    self._note(self._stores[0], heard.event._replace(what="correction"))
                for store in self._stores_for(heard) if lesson.evaluator.kind == "model" else ():
                    text = lesson.entry.text
                    if taught := _repeated(store, text, False, heard.audience, NEARLY_ALL):
                        self._count(store, taught, heard, quote)

    def placed(self, repeated: Iterable[tuple[str, Lesson]]) -> None:
        """Lessons that were left out of the queue, each with the path of the entry that says it."""
        for path, lesson in repeated:
            for heard, quote in self._turns_of(lesson):
                for store in self._stores_for(heard):
                    taught = store.at(path, heard.audience)
                    if taught and not taught.is_denied_by(lesson.entry.text):
                        self._count(store, taught, heard, quote)

    def end_batch(self, keep: bool) -> None:
        for layout, events in self._events.items() if keep else ():
            tally.add(layout, events)
        self._events.clear()
        self._heard.clear()

    def _turns_of(self, lesson: Lesson) -> Iterator[tuple[_Heard, str]]:
        for each in lesson.evidence:
            key = each.session or "", lesson.entry.user or "", each.turn or ""
            if heard := self._heard.get(key):
                yield heard, each.quote

    def _stores_for(self, heard: _Heard) -> list[TaughtIn]:
        is_ours = heard.audience.user or heard.event.project in self._projects
        stores = self._stores if is_ours else self._stores[:1]
        return [each for each in stores if each.began <= heard.event.time]

    def _count(self, store: TaughtIn, taught: Taught, heard: _Heard, text: str) -> None:
        event = heard.event
        if event.time >= taught.since and not taught.was_made_of(event.session, heard.id, text):
            self._note(store, event._replace(what="corrected", id=taught.id))

    def _note(self, store: TaughtIn, event: Event) -> None:
        self._events[store.layout][event] = None

    def _audience(self, piece: Transcript) -> Audience:
        project = episodes.project_of(piece) or (None if piece.user else self._here)
        is_in_view = project in self._projects or (not project and len(self._stores) == 1)
        names = self._projects if is_in_view else [project] if project else []
        return Audience(piece.user, tuple(names))

    def _times(self, piece: Transcript) -> dict[str, float]:
        """A turn with no timestamp has that of the turn before, or else of its first reading."""
        now, stamp, times = time.time(), None, {}
        last = next(filter(None, (seconds_of(each.timestamp) for each in piece.turns)), None)
        if not last:
            spoken = replace(piece, turns=[each for each in piece.turns if each.role == "user"])
            recorded = episodes.first_recorded(self._stores[0].layout, intake.as_episodes(spoken))
            return {each.id: recorded.get(each.id, now) for each in spoken.turns}
        for turn in piece.turns:
            stamp = turn.timestamp or stamp
            if turn.role == "user":
                last = seconds_of(stamp) or last
                # One in whole seconds may be from any moment of that second.
                times[turn.id] = min(last if last % 1 else last + 0.999, now)
        return times


def _repeated(
    store: TaughtIn, sentence: str, objects: bool, audience: Audience, least: float = 0
) -> Taught | None:
    if not (near := store.near(query_terms(sentence), audience)):
        return None
    sayings = sayings_in(sentence, objects)
    score, best = max((each.likeness(sayings), each) for each in near)
    return best if score and score >= least else None


def _digest(piece: Transcript, turn: Turn) -> str:
    """A host that forks a session copies its turns, with their ids, under another session's."""
    session = piece.session if len(turn.id) < _UNIQUE_ID else None
    seed = repr((piece.user, session, turn.id, turn.text))
    return blake2b(seed.encode(), digest_size=8).hexdigest()
