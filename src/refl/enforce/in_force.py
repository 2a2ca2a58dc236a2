"""The rules that hold here and now: approved, in scope, and each once."""

import time
from collections.abc import Callable, Iterable, Sequence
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

    def __init__(self, stores: Sequence[tuple[Layout, list[Row]]]) -> None:
        self._stores = [(layout, [r for r in rows if r.kind]) for layout, rows in stores]
        self.rows = [row for _, rows in self._stores for row in rows]
        # A sentence for each rule that cannot load.
        self.problems = [row.body for _, rows in stores for row in rows if not row.kind]

    @property
    def rules(self) -> list[Enforced]:
        """The team's first."""
        return self._where(lambda _: True)

    def concerning(self, call: ToolCall) -> list[Enforced]:
        """Those that the call might break, by its plain text."""
        rows, command = self.rows, call.command or ""
        clues = _found(unquoted(command), (row.clues for row in rows))
        marks = _found("\n".join(e.path for e in call.edits), (row.landmarks for row in rows))
        if not clues and not marks:
            return []
        return self._where(
            lambda row: (
                not marks.isdisjoint(row.landmarks)
                or (not clues.isdisjoint(row.clues) and (not row.landmarks or may_write(command)))
            )
        )

    def waiting_for(self, call: ToolCall) -> list[Enforced]:
        """The rules about order that the call might satisfy."""
        clues = _found(unquoted(call.command or ""), (row.first_clues for row in self.rows))
        return self._where(lambda row: not clues.isdisjoint(row.first_clues)) if clues else []

    def _where(self, is_wanted: Callable[[Row], bool]) -> list[Enforced]:
        return [
            Enforced(row.id, *row.lesson(), layout)
            for layout, rows in self._stores
            for row in rows
            if is_wanted(row)
        ]


def in_force(layouts: Sequence[Layout], user: str | None, folder: Path) -> InForce:
    """Of one store, or of the team's and then the person's own."""
    caches = [rule_cache.current(layout) for layout in layouts]
    rows = [
        _in_scope(each.rows, layout, user, folder)
        for layout, each in zip(layouts, caches, strict=True)
    ]
    if len(rows) == 2 and rows[1]:
        shared = rule_cache.shared(layouts, caches, folder)
        rows[1] = [row for row in rows[1] if row.path not in shared]
    return InForce(list(zip(layouts, rows, strict=True)))


def _found(text: str, signs: Iterable[Sequence[str]]) -> set[str]:
    """Each is looked for once: many rules have the same, and a command can be long."""
    return {each for each in set().union(*signs) if each in text} if text else set()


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
