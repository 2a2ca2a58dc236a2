"""The result of running the rules on a command or on changes."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from refl.enforce.calls import Breach
from refl.enforce.rule import Action, Kind, Rule
from refl.text import one_line


class Finding(NamedTuple):
    id: str  # of the lesson
    lesson: str
    kind: Kind
    action: Action
    what: str  # the command, the line of code or the path
    path: str | None  # from the repository's top
    line: int | None
    instead: str

    @classmethod
    def of(cls, id: str, lesson: str, rule: Rule, breach: Breach) -> "Finding":
        instead = rule.instead or (f"first run {' and '.join(rule.first)}" if rule.first else "")
        what = one_line(breach.what, 300)
        return cls(id, lesson, rule.kind, rule.action, what, breach.path, breach.line, instead)

    @property
    def place(self) -> str:
        """`file:line: code`, a path, or a command."""
        if self.kind != "content":
            return self.what
        return f"{self.path}:{self.line}: {self.what}" if self.line else f"{self.path}: {self.what}"


@dataclass
class Checked:
    breaches: list[Finding] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # what could not be checked, and why
    notes: list[str] = field(default_factory=list)
    rules: int = 0  # that were applied
    not_applied: Counter[Kind] = field(default_factory=Counter)  # to this kind of input
    files: int | None = None  # that changed; None for a command

    @property
    def blocking(self) -> list[Finding]:
        return [each for each in self.breaches if each.action != "warn"]

    @property
    def ok(self) -> bool:
        return not self.blocking and not self.problems

    def to_json(self) -> dict[str, Any]:
        breaches = [each._asdict() for each in self.breaches]
        return {"ok": self.ok} | vars(self) | {"breaches": breaches}
