"""The commands and edits in recorded sessions, newest session first. Nothing here is stored."""

import re
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from refl.enforce import replay
from refl.enforce.calls import ToolCall
from refl.formats.transcripts.model import Turn
from refl.recall import episodes
from refl.recall.episode_store import Session
from refl.store import project
from refl.store.layout import Layout
from refl.store.repository import find_repository

MOST_SECONDS = 1.0  # of the processor's time, so that a busy machine reads as much
_FOLDERS_TRIED = 5


class Scope(NamedTuple):
    """Whose sessions an entry is about. A named user's are never read for a shared entry."""

    folder: str | None  # of the entry
    projects: tuple[str, ...] | None  # None stands for all


class Recorded(NamedTuple):
    call: ToolCall
    session: str
    turn: str
    time: int
    prompt: str  # the person's last words before it


@dataclass
class History:
    sessions: list[list[Recorded]] = field(default_factory=list)
    is_whole: bool = True


def history(layouts: Sequence[Layout], scope: Scope, here: Path) -> History:
    found, seen = History(), set()
    deadline = time.process_time() + MOST_SECONDS
    with ExitStack() as stack:
        stores = [stack.enter_context(episodes.opened(e)) for e in layouts if episodes.exist(e)]
        folders = [scope.folder] if scope.folder else []
        sessions = [(each, store) for store in stores for each in store.sessions(folders)]
        for session, store in sorted(sessions, key=lambda each: -(each[0].time or 0)):
            if scope.projects is not None and session.project not in (None, *scope.projects):
                continue
            calls, prompt = [], ""
            turns = [each for each in store.turns_of(session) if each.role in ("user", "tool")]
            for turn, text in store.read(turns):
                if time.process_time() > deadline:
                    found.is_whole = False
                    break
                if turn.role == "user":
                    prompt = text
                elif (call := replay.tool_call(Turn(turn.turn, turn.role, text))) and (
                    (key := (session.id, turn.turn, call)) not in seen  # both stores may have it
                ):
                    seen.add(key)
                    calls.append(Recorded(call, session.id, turn.turn, turn.time, prompt))
            if calls:
                top = _top_of(session, calls, here)
                found.sessions.append([e._replace(call=replay.within(top, e.call)) for e in calls])
            if not found.is_whole:
                break
    return found


def _top_of(session: Session, calls: list[Recorded], here: Path) -> str | None:
    """A session's folder is not recorded, only its project's name and the paths that it edited."""
    paths = (edit.path.replace("\\", "/") for each in calls for edit in each.call.edits)
    folders = Counter(PurePosixPath(path).parent for path in paths if replay.is_absolute(path))
    likely = [folder for folder, _ in folders.most_common(_FOLDERS_TRIED)]
    return next(_tops(session.project, likely, here), None)


def _tops(name: str | None, folders: list[PurePosixPath], here: Path) -> Iterator[str]:
    yield from (top for folder in folders if (top := _on_disk(name, Path(folder))))
    # The clone may be gone, or on another machine. Most are named after their project.
    short = re.sub(r"^local/(.*)-\w{8}$", r"\1", name or "").rpartition("/")[2]
    for folder in folders if short else ():
        yield from (str(e) for e in (*folder.parents[::-1], folder) if e.name.lower() == short)
    if name and not folders and (top := _on_disk(name, here)):
        yield top


def _on_disk(name: str | None, folder: Path) -> str | None:
    with suppress(OSError, ValueError):  # a transcript can hold any path
        found = find_repository(folder) if folder.is_absolute() else None
        if found and (name is None or name in project.names_of(found[0])):
            return found[0].as_posix()
    return None
