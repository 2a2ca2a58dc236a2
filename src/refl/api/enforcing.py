"""Proposing a lesson's rules."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from refl.api.base import Base
from refl.errors import BadInput

if TYPE_CHECKING:
    from refl.propose.enforce import Enforcement
    from refl.propose.rule_edits import Words


class Enforcing(Base):
    def enforce(
        self,
        target: str,
        rules: str | Sequence[dict[str, Any]] | dict[str, Any] | None = None,
        *,
        commands: Words = None,
        paths: Words = None,
        content: Words = None,
        files: Words = None,
        first: Words = None,
        unless: Words = None,
        branches: Words = None,
        instead: str | None = None,
        action: str | None = None,
        stops: str | None = None,
        allows: str | None = None,
        rule: int | None = None,
        add: bool = False,
        remove: bool = False,
        author: str | None = None,
        session: str | None = None,
    ) -> Enforcement:
        """Stage other rules for an approved or a pending memory.

        `rules` are all that it is to have, as in its frontmatter or as that YAML. The keywords
        change its rule number `rule`, or the one of their kind, or else add one. With nothing
        given, a memory that has no rule gets those of its wording.
        """
        from refl.propose.enforce import enforce, lesson_at, wanted_rules
        from refl.propose.origin import stated
        from refl.propose.rule_edits import RuleEdit, read_rules

        edit = RuleEdit(
            commands, paths, content, files, first, unless, instead, action, stops, allows, branches
        )
        ways = bool(edit.given or add), remove, rules is not None
        if sum(ways) > 1 or (rule is not None and (add or rules is not None)):
            raise BadInput(
                "These options do not combine", "Add, change, remove or edit: one at a time."
            )
        with self._users_workspace() as workspace:
            lesson = lesson_at(workspace, target)
            wanted = (
                wanted_rules(lesson, edit, rule, add, remove)
                if rules is None
                else read_rules(rules)
            )
            return enforce(workspace, lesson, wanted, stated(workspace, author, session))

    def editable_rules(self, target: str) -> str:
        """A memory's rules as YAML, with a guide, for `enforce` to take back once edited."""
        from refl.propose.enforce import lesson_at
        from refl.propose.rule_edits import as_editable

        with self._users_workspace() as workspace:
            return as_editable(lesson_at(workspace, target).entry)
