"""Recorded turns of past conversations. Nobody has reviewed them."""

import json
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from refl.formats.transcripts.model import Call, Transcript, Turn
from refl.recall import dates, usage
from refl.recall.embedded import episode_file
from refl.recall.embedded.episodes import EmbeddedEpisodes
from refl.recall.episode_store import Episodes, NewTurn, Part, Piece
from refl.recall.query import View
from refl.recall.turns import Turns
from refl.store import project
from refl.store.files import sha256
from refl.store.layout import Layout
from refl.text import encodable

_SKILL_PATH = re.compile(r"(?:^|/)skills/(?:.+/)?([^/]+)/SKILL\.md$")


def exist(layout: Layout) -> bool:
    """False if nothing can have been recorded. Opening them would then make an empty file."""
    return bool(layout.database) or (layout.state / episode_file.FILE).exists()


@contextmanager
def opened(layout: Layout) -> Iterator[Episodes]:
    if layout.database:
        from refl.recall.postgres.episode_tables import connected
        from refl.recall.postgres.episodes import PostgresEpisodes

        with connected(layout) as shared:
            yield PostgresEpisodes(layout, shared)
    else:
        with episode_file.connected(layout) as db:
            yield EmbeddedEpisodes(db)


@contextmanager
def turns_in(layout: Layout, view: View | None) -> Iterator[Turns]:
    """For a search. With no view, every turn is seen."""
    with opened(layout) as episodes:
        yield episodes.searched(view)


def record(layout: Layout, *transcripts: Transcript) -> int:
    """Keep redacted transcripts, or their next pieces, and return how many turns were new."""
    given = [(each, _by_id(each)) for each in transcripts]
    turns = {id: turn for _, own in given for id, turn in own.items()}
    if not turns:
        return 0
    with opened(layout) as episodes:
        unknown = turns.keys() - {each.id for each in episodes.with_ids(turns)}
        pieces = [_piece(each, own, unknown) for each, own in given if not unknown.isdisjoint(own)]
        added = episodes.add(pieces) if pieces else []
    for each in added:
        # Agents load skills straight from the folder, so transcripts are where that shows.
        call = turns[each.id].tool
        if isinstance(call, Call) and (match := _SKILL_PATH.search(call.path or "")):
            usage.note(layout, [usage.key_of("skill", match[1])], min(each.time, time.time()))
    return len(added)


def forget(layout: Layout, transcript: Transcript) -> int:
    """Erase these turns, where they were recorded with exactly this text, and count those."""
    if not exist(layout):
        return 0
    with opened(layout) as episodes:
        if found := episodes.with_ids(_by_id(transcript)):
            episodes.erase([each.id for each in found])
    return len(found)


def times_of(layout: Layout, transcript: Transcript) -> dict[str, int]:
    """When each recorded turn of a session was said, by the id that the transcript gave it."""
    if not exist(layout):
        return {}
    with opened(layout) as episodes:
        sessions = episodes.sessions_named(*part_of(transcript.session, transcript.user))
        return {each.turn: each.time for one in sessions for each in episodes.turns_of(one)}


def first_recorded(layout: Layout, transcript: Transcript) -> dict[str, int]:
    """Like `times_of`, but only for these very turns: an id may come again with other words."""
    if not exist(layout):
        return {}
    with opened(layout) as episodes:
        return {each.turn: each.time for each in episodes.with_ids(_by_id(transcript))}


def last_turns(layout: Layout, session: str | None, user: str | None, most: int) -> list[Turn]:
    """The end of a session so far, oldest first."""
    if not exist(layout) or most < 1:
        return []
    with opened(layout) as episodes:
        sessions = episodes.sessions_named(*part_of(session, user))
        last = [each for one in sessions for each in episodes.turns_of(one)[-most:]]
        return [Turn(e.turn, e.role, text, e.name, e.timestamp) for e, text in episodes.read(last)]


def project_of(transcript: Transcript) -> str | None:
    folder = Path(transcript.folder or "")
    names = project.names_of(folder) if folder.is_absolute() else []
    return next(iter(names), None) or project.of_address(transcript.repository or "")


def part_of(session: str | None, user: str | None) -> Part:
    return Part(encodable(session or ""), encodable(user or ""))


def _by_id(transcript: Transcript) -> dict[str, Turn]:
    part = part_of(transcript.session, transcript.user)
    return {
        sha256(json.dumps([*part, turn.id, turn.role, turn.text]).encode())[:16]: turn
        for turn in transcript.turns
    }


def _piece(transcript: Transcript, turns: dict[str, Turn], wanted: set[str]) -> Piece:
    """A turn with no readable timestamp has the time of the one before, or of its recording."""
    given = {id: dates.seconds_of(turn.timestamp) for id, turn in turns.items()}
    last, new = next(filter(None, given.values()), time.time()), []
    for id, turn in turns.items():
        last = given[id] or last
        if id in wanted:
            own_id, role, text = map(encodable, (turn.id, turn.role, turn.text))
            name, stamp = (each and encodable(each) for each in (turn.name, turn.timestamp))
            new.append(NewTurn(id, own_id, role, name, stamp, int(last), text))
    name = project_of(transcript)
    return Piece(part_of(transcript.session, transcript.user), name and encodable(name), new)
