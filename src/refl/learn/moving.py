"""Moving what `learn` keeps, and its jobs, from local files into the database."""

from contextlib import closing
from pathlib import Path

from refl.learn import bookmarks, purged, shared_state
from refl.learn.jobs import embedded
from refl.learn.jobs.postgres import PostgresQueue
from refl.learn.shared_bookmarks import ADD_MARKS, ADD_SESSION
from refl.store.database import connect
from refl.store.layout import Layout
from refl.store.postgres import escaped


def unmoved(layout: Layout) -> bool:
    return bool(_files(layout))


def move(layout: Layout) -> dict[str, int]:
    """With no server or worker running on the local files. It can be repeated."""
    local = layout._replace(database=None)
    with embedded.EmbeddedQueue(local) as queue:
        moved = {"published sessions": queue.copy_to(PostgresQueue(layout))}
    purged.copy(local, layout)
    moved["learned sessions"] = _copy_bookmarks(layout)
    for file in _files(layout):
        file.unlink(missing_ok=True)
    return moved


def _files(layout: Layout) -> list[Path]:
    names = (bookmarks.FILE, embedded.FILE, purged.FILE)
    return [file for name in names for file in sorted(layout.state.glob(f"{name}*"))]


def _copy_bookmarks(layout: Layout) -> int:
    """The versions of files are left, which only means that each is opened once more."""
    if not (file := layout.state / bookmarks.FILE).exists():
        return 0
    with closing(connect(file)) as source, shared_state.transaction(layout) as db:
        marks = source.execute("SELECT mark FROM turns")
        while rows := marks.fetchmany(10_000):
            db.execute(ADD_MARKS, [[mark for (mark,) in rows]])
        sessions = source.execute("SELECT session, user, time, evaluation FROM sessions").fetchall()
        db.cursor().executemany(ADD_SESSION, [list(map(escaped, row)) for row in sessions])
    return len(sessions)
