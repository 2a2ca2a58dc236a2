"""Keeping out of a source what the person chose not to capture, and counting it."""

import os
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from refl.formats.transcripts.model import Transcript
from refl.formats.transcripts.opening import STDIN
from refl.hosts.transcripts import Source, path_of
from refl.learn.pauses import Pauses
from refl.store import capture
from refl.store.capture import Exclusion
from refl.text import count

WHY = {
    "paused": "capture is paused; `refl capture resume` ends that",
    "pause": "said while capture was paused",
    "undated": "no time shows that this is from outside a pause; if it is, `refl learn - < FILE`",
}


@dataclass(frozen=True)
class LeftOut:
    kind: str  # an exclusion's kind, or a key of WHY
    name: str | None  # an exclusion's
    sessions: int
    turns: int

    def __str__(self) -> str:
        amount = f"{count(self.turns, 'turn')} in {count(self.sessions, 'session')}"
        if self.name is None:
            return f"{amount}: {WHY[self.kind]}"
        excluded = Exclusion(self.kind, self.name)
        return f"{amount}: {excluded} is excluded; `{excluded.lifted_by}` lifts that"

    def to_json(self) -> dict[str, Any]:
        return dict(vars(self))


class Tally:
    def __init__(self) -> None:
        self.turns = 0
        self._counts: dict[tuple[str, str | None], Counter[str | None]] = defaultdict(Counter)

    def add(self, kind: str, name: str | None, session: str | None, turns: int) -> None:
        if turns:
            self.turns += turns
            self._counts[kind, name][session] += turns

    def left_out(self) -> list[LeftOut]:
        return [LeftOut(*why, len(each), each.total()) for why, each in self._counts.items()]


class Sieve:
    """For one source. Unless `keep`, nothing is written."""

    def __init__(self, source: Source, tally: Tally, keep: bool) -> None:
        self._capture, self._tally, self._keep = capture.load(), tally, keep
        self._file = _file_of(source) if self._capture != capture.Capture() else None
        self._by_place: dict[tuple[str | None, str | None], Exclusion | None] = {}
        self._pauses = None
        if self._capture.pauses:
            changed = _last_change(self._file) if self._file else None
            self._pauses = Pauses(self._capture.pauses, changed, keep)

    def admits(self, piece: Transcript) -> bool:
        if not self._capture.excluded:
            return True
        found = self._capture.exclusion_of(piece.session, None) or self._of_its_place(piece)
        if found:
            self._tally.add(found.kind, found.name, piece.session, len(piece.turns))
            if self._pauses:
                self._pauses.reasons(piece)  # the pause still holds if it is included again
        return not found

    def outside_pauses(self, piece: Transcript) -> Transcript | None:
        """None if nothing is left of it."""
        if not self._pauses or not any(reasons := self._pauses.reasons(piece)):
            return piece
        for reason, turns in Counter(filter(None, reasons)).items():
            self._tally.add(reason, None, piece.session, turns)
        kept = [turn for turn, reason in zip(piece.turns, reasons, strict=True) if not reason]
        return replace(piece, turns=kept) if kept else None

    def _of_its_place(self, piece: Transcript) -> Exclusion | None:
        if (place := (piece.folder, piece.repository)) not in self._by_place:
            found = self._capture.exclusion_of(None, self._folder(piece), piece.repository)
            self._by_place[place] = found
            if found and self._keep and piece.folder:
                with suppress(OSError):  # read-only settings must not stop the other sessions
                    capture.note_work_tree(found, Path(piece.folder))
        return self._by_place[place]

    def _folder(self, piece: Transcript) -> Path | None:
        """A session that names no folder is placed where its file is, or else here."""
        if piece.folder:
            return Path(piece.folder)
        return self._file.parent if self._file else here()


def here() -> Path | None:
    try:
        return Path.cwd()
    except FileNotFoundError:
        return None


def _file_of(source: Source) -> Path | None:
    """None for what is handed over, as data or through a pipe."""
    path = path_of(source) if isinstance(source, str | os.PathLike) else None
    return path if path and path != STDIN and os.path.isfile(path) else None


def _last_change(file: Path) -> float:
    """A database's newest rows are in its log."""
    log = f"{file.resolve()}-wal"
    return max(os.path.getmtime(each) for each in (file, log) if os.path.exists(each))
