"""Whether the lessons help."""

from __future__ import annotations

from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from refl.api.base import AnyPath, Base, folder_of
from refl.errors import BadInput

if TYPE_CHECKING:
    from refl.report.counting import Report
    from refl.sync.connection import Connection


class Reporting(Base):
    def report(
        self,
        since: str | date | None = None,
        until: str | date | None = None,
        user: str | None = None,
        *,
        project: AnyPath | None = None,
        limit: int | None = None,
    ) -> Report:
        """How often each lesson in force was served, stopped a call, and had to be said again.

        `since` and `until` are days, times or spans such as `30d`. With `user`, it is about that
        user's sessions. `project` is a folder, by default the current one. With `limit`, only
        that many lessons are listed and advised on, which is far quicker in a large store.
        """
        from refl.report.counting import report
        from refl.report.period import Period
        from refl.sync.entries import files_of

        if limit is not None and limit < 0:
            raise BadInput(f"Cannot list {limit} lessons", "Ask for 0 or more.")
        bound = self if user is None else self.as_user(user)
        period, folder = Period.checked(since, until), folder_of(project)
        agents = [each for store in self._in_view() for each in _connected(store.root, folder)]
        return report(
            [store._layout for store in bound._in_view()],
            period,
            bound._scope,
            folder,
            hook_connected=any("hooks" in each.config for each in agents),
            exported=any(any(files_of(each)) for each in agents),
            limit=limit,
        )


def _connected(root: Path, folder: Path) -> list[Connection]:
    """Without those that are for one other project."""
    from refl.store.project import in_view, names_of
    from refl.sync.connection import connections

    here = in_view(root, folder)
    return [
        each
        for each in connections(root)
        if not each.project or here is None or set(here) & set(names_of(Path(each.project)))
    ]
