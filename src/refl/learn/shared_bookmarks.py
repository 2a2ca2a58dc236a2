"""`Bookmarks` in PostgreSQL. What a run adds waits in memory, so no transaction stays open."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path

from refl.learn.bookmarks import Bookmarks
from refl.learn.shared_state import connection, transaction
from refl.learn.signals.outcome import Evaluation
from refl.recall.user_scope import UserScope
from refl.store.change import now
from refl.store.layout import Layout
from refl.store.postgres import escaped, unescaped

ADD_MARKS = "INSERT INTO learn_turns SELECT unnest(%s::bigint[]) ON CONFLICT DO NOTHING"
ADD_SESSION = """
INSERT INTO learn_sessions VALUES (%s, %s, %s, %s) ON CONFLICT (owner, session)
DO UPDATE SET time = excluded.time, evaluation = excluded.evaluation
"""
_SET_VERSION = """
INSERT INTO learn_files VALUES (%s, %s) ON CONFLICT (path) DO UPDATE SET version = excluded.version
"""


class SharedBookmarks(Bookmarks):
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._marks: set[int] = set()
        self._versions: dict[Path, str] = {}
        self._evaluations: dict[tuple[str, str], Evaluation] = {}

    def close(self) -> None:
        """The pool is the process's."""

    def inherited_at(self) -> float:
        return 0

    def is_unchanged(self, file: Path, *versions: str) -> bool:
        with connection(self._layout) as db:
            query = "SELECT version FROM learn_files WHERE path = %s"
            saved = [unescaped(version) for (version,) in db.execute(query, [bytes(file)])]
        return self._versions.get(file, next(iter(saved), None)) in versions

    def set_version(self, file: Path, version: str) -> None:
        self._versions[file] = version

    def already_read(self, marks: list[int]) -> set[int]:
        with connection(self._layout) as db:
            rows = db.execute("SELECT mark FROM learn_turns WHERE mark = ANY(%s)", [marks])
            return {mark for (mark,) in rows} | self._marks.intersection(marks)

    def add(self, marks: Iterable[int], evaluations: list[Evaluation]) -> None:
        self._marks.update(marks)
        self._evaluations |= {_key(each.session, each.user): each for each in evaluations}

    def save(self) -> None:
        if not (self._marks or self._versions or self._evaluations):
            return
        with transaction(self._layout) as db:
            db.execute(ADD_MARKS, [sorted(self._marks)])
            for key, each in self._evaluations.items():
                db.execute(ADD_SESSION, [*key, now(), json.dumps(each.to_json())])
            for file, version in self._versions.items():
                db.execute(_SET_VERSION, [bytes(file), escaped(version)])
        self._marks, self._versions, self._evaluations = set(), {}, {}

    def erase(self, is_meant: Callable[[str, str], bool]) -> None:
        with transaction(self._layout) as db:
            keys = db.execute("SELECT session, owner FROM learn_sessions").fetchall()
            meant = [key for key in keys if is_meant(*map(unescaped, key))]
            delete = "DELETE FROM learn_sessions WHERE session = %s AND owner = %s"
            db.cursor().executemany(delete, meant)
            db.execute("DELETE FROM learn_files")

    def evaluation(self, session: str, user: str | None) -> Evaluation | None:
        if unsaved := self._evaluations.get(key := _key(session, user)):
            return unsaved
        return next(iter(self._select("WHERE session = %s AND owner = %s", *key)), None)

    def evaluations(self, limit: int | None, scope: UserScope | None = None) -> list[Evaluation]:
        if not scope:
            return self._select("ORDER BY time DESC LIMIT %s", limit or None)
        own = "WHERE owner IN ('', %s) ORDER BY time DESC LIMIT %s"
        return self._select(own, escaped(scope.user or ""), limit or None)

    def _select(self, clauses: str, *values: object) -> list[Evaluation]:
        with connection(self._layout) as db:
            rows = db.execute(f"SELECT evaluation FROM learn_sessions {clauses}", values)
            return [Evaluation.from_json(json.loads(text)) for (text,) in rows]


def _key(session: str, user: str | None) -> tuple[str, str]:
    return escaped(session), escaped(user or "")
