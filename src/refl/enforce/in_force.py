"""The rules that hold here and now: approved, in scope, and each once."""

import time
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from refl.enforce import rule_cache
from refl.enforce.calls import ToolCall
from refl.enforce.rule import Rule
from refl.enforce.rule_cache import Row
from refl.enforce.shell.signs import may_write, unquoted
from refl.store import project
from refl.store.layout import USERS, Layout


class Enforced(NamedTuple):
    id: str  # of its memory
    text: str  # the lesson
    rule: Rule
    layout: Layout


class InForce:
    """A rule is only read in full when it is wanted, since most calls concern none."""

    def __init__(self, layouts: Sequence[Layout], user: str | None, folder: Path) -> None:
        self._layouts, self._user, self._folder = layouts, user, folder
        self._caches = [rule_cache.current(layout) for layout in layouts]

    @property
    def may_have_rules(self) -> bool:
        """Quick to tell, but some may be out of scope."""
        return any(any(each.signs.values()) for each in self._caches)

    @property
    def rules(self) -> list[Enforced]:
        """The team's first."""
        return self._where(lambda _: True)

    @property
    def rows(self) -> list[Row]:
        return [row for rows in self._by_store for row in rows if row.kind]

    @property
    def problems(self) -> list[str]:
        """A sentence for each rule that cannot load."""
        return [row.body for rows in self._by_store for row in rows if not row.kind]

    def concerning(self, call: ToolCall) -> list[Enforced]:
        """Those that the call might break, by its plain text."""
        text = unquoted(call.command or "")
        run = self._found(text, "commands")
        written = self._found(text, "writing commands")
        if written and not may_write(call.command):
            written.clear()
        edited = self._found("\n".join(edit.path for edit in call.edits), "paths")

        def is_concerned(row: Row) -> bool:
            if not row.landmarks:
                return not run.isdisjoint(row.clues)
            return not (written.isdisjoint(row.clues) and edited.isdisjoint(row.landmarks))

        return self._where(is_concerned) if run or written or edited else []

    def waiting_for(self, call: ToolCall) -> list[Enforced]:
        """The rules about order that the call might satisfy."""
        run = self._found(unquoted(call.command or ""), "commands")
        return self._where(lambda row: not run.isdisjoint(row.first_clues)) if run else []

    def _found(self, text: str, place: str) -> set[str]:
        signs = (sign for each in self._caches for sign in each.signs.get(place, ()))
        return {sign for sign in signs if sign in text} if text else set()

    def _where(self, is_wanted: Callable[[Row], bool]) -> list[Enforced]:
        return [
            Enforced(row.id, *row.lesson(), layout)
            for layout, rows in zip(self._layouts, self._by_store, strict=True)
            for row in rows
            if row.kind and is_wanted(row)
        ]

    @cached_property
    def _by_store(self) -> list[list[Row]]:
        rows = [
            _in_scope(each.rows, layout, self._user, self._folder)
            for layout, each in zip(self._layouts, self._caches, strict=True)
        ]
        if len(rows) == 2 and rows[1]:
            shared = set(rule_cache.shared(self._layouts, self._caches, self._folder))
            rows[1] = [row for row in rows[1] if row.path not in shared]
        return rows


def in_force(layouts: Sequence[Layout], user: str | None, folder: Path) -> InForce:
    """Of one store, or of the team's and then the person's own."""
    return InForce(layouts, user, folder)


def _in_scope(rows: list[Row], layout: Layout, user: str | None, folder: Path) -> list[Row]:
    today = time.strftime("%Y-%m-%d")
    projects: list[str] = []
    users_own: tuple[str, ...] = ()
    if any(row.project for row in rows):
        # Outside any repository recall shows every project's lessons. None of them may stop a call.
        projects = project.in_view(layout.root, folder) or []
    if user:
        from refl.formats.memory import folder_for  # slow to import

        users_own = (f"{folder_for(user)}/",)
    return [
        row
        for row in rows
        if (not row.path.startswith(USERS) or row.path.startswith(users_own))
        and (not row.project or row.project in projects)
        and (not row.expires or row.expires >= today)
    ]
