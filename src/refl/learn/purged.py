"""Keeping purged sessions from being read again.

A bookmark names a turn as one version of refl saw it, and a later one may find more turns in the
same file. So a purge notes a time for each session, and nothing up to then is read.
"""

import json
from collections.abc import Mapping
from dataclasses import replace

from refl.errors import Failed
from refl.formats.transcripts.model import Transcript
from refl.learn import intake, shared_state
from refl.learn.bookmarks import Bookmarks
from refl.learn.reading import Reader
from refl.recall import episodes
from refl.recall.dates import seconds_of
from refl.store import files
from refl.store.layout import Layout

FILE = "purged-sessions.json"
_NOTE = """
INSERT INTO learn_purged VALUES (%s, %s)
ON CONFLICT (part) DO UPDATE SET until = greatest(learn_purged.until, excluded.until)
"""

# A session, and whose part of it: "" is that of no named user, and None is everyone's.
Part = tuple[str, str | None]


def note(layout: Layout, times: Mapping[Part, float]) -> None:
    """Call it with `learn`'s lock."""
    _add(layout, {_key(part): time for part, time in times.items()})


def copy(local: Layout, to: Layout) -> None:
    _add(to, _load(local))


def _add(layout: Layout, times: dict[str, float]) -> None:
    if layout.database:
        with shared_state.transaction(layout) as db:
            db.cursor().executemany(_NOTE, times.items())
        return
    noted = _load(layout)
    noted |= {key: max(time, noted.get(key, 0)) for key, time in times.items()}
    files.write(layout.state / FILE, json.dumps(noted).encode())


class Purged:
    def __init__(self, layout: Layout, bookmarks: Bookmarks, reader: Reader, dry_run: bool) -> None:
        self._layout, self._bookmarks, self._dry_run = layout, bookmarks, dry_run
        self._reader = reader
        self._times = {} if layout.database else _load(layout)

    def rest_of(self, piece: Transcript) -> Transcript:
        """The turns that came after its session's purge, if there was one."""
        until = max(self._noted(piece), self._unnoted(piece))
        if not until:
            return piece
        read = {turn.id for turn in self._bookmarks.read_among(piece)}
        end = 0
        for place, turn in enumerate(piece.turns, 1):
            time = seconds_of(turn.timestamp)
            if time <= until if time else turn.id in read:
                end = place
        return replace(piece, turns=piece.turns[end:])

    def _noted(self, piece: Transcript) -> float:
        """A subagent's session is named after its parent's."""
        session = piece.session or ""
        names, users = (session, session.rpartition(":")[0]), (None, piece.user or "")
        keys = [_key((name, user)) for name in names for user in users]
        if self._layout.database:
            with shared_state.connection(self._layout) as db:
                query = "SELECT part, until FROM learn_purged WHERE part = ANY(%s)"
                self._times = dict(db.execute(query, [keys]).fetchall())
        return max(self._times.get(key, 0) for key in keys)

    def _unnoted(self, piece: Transcript) -> float:
        """Earlier versions noted nothing. Their purges show as read turns that are gone."""
        before = self._bookmarks.inherited_at()
        part = piece.session or "", piece.user or ""
        if not before or _key(part) in self._times:
            return 0
        is_earlier = (turn for turn in piece.turns if (seconds_of(turn.timestamp) or 0) <= before)
        if not (read := self._bookmarks.read_among(replace(piece, turns=list(is_earlier)))):
            return 0
        self._reader.record_waiting_turns()
        kept = episodes.times_of(self._layout, piece)
        missing = replace(piece, turns=[turn for turn in read if turn.id not in kept])
        if self._bookmarks.evaluation(*part) and not intake.as_episodes(missing).turns:
            return 0
        # If some turns were kept, what the session went on to say may never have been read.
        said = [*kept.values(), *(seconds_of(turn.timestamp) or 0 for turn in read)]
        until = self._times[_key(part)] = min(before, max(said) + 1) if kept else before
        if not self._dry_run:
            note(self._layout, {part: until})
        return until


def _key(part: Part) -> str:
    """A hash, since the names were purged too."""
    return files.sha256(json.dumps(part).encode())


def _load(layout: Layout) -> dict[str, float]:
    file = layout.state / FILE
    try:
        return {key: float(time) for key, time in json.loads(file.read_bytes()).items()}
    except FileNotFoundError:
        return {}
    except (ValueError, TypeError, AttributeError):
        raise Failed(
            f"{file} is damaged", "Restore it. If you delete it, purged sessions can be read again."
        ) from None
