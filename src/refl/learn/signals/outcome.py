"""Whether a session succeeded, and who says so."""

from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from refl.learn.lesson import RULES
from refl.learn.signals import shell
from refl.learn.signals.commands import Run
from refl.learn.signals.expert import Comparison
from refl.learn.signals.verdicts import Verdict

_FAILURES = {"corrects": "wrong-answer", "repeats": "ignored-instruction", "gives up": "abandoned"}


@dataclass(frozen=True)
class Judge:
    kind: str  # reported, tests, user, model, rules or none
    name: str | None = None
    result: str | None = None  # what it went by


class Judgement(NamedTuple):
    outcome: str  # success, failure or unknown
    failure: str | None
    judge: Judge


def judged(failure: str | None, judge: Judge) -> Judgement:
    return Judgement("failure" if failure else "success", failure, judge)


UNKNOWN = Judgement("unknown", None, Judge("none"))


@dataclass
class Evaluation:
    session: str
    user: str | None
    outcome: str
    failure: str | None
    corrections: int
    evaluator: Judge
    shadow: list[Comparison] = field(default_factory=list)
    rules: list[str] = field(default_factory=list)  # ids of the lasting changes that it supports
    focus: list[str] = field(default_factory=list)  # and of its notes for the next run

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Evaluation":
        shadow = [Comparison(**each) for each in data["shadow"]]
        nested: dict[str, Any] = {"evaluator": Judge(**data["evaluator"]), "shadow": shadow}
        return cls(**data | nested)


class Outcome:
    """Keeps the newest signal of each kind, for as long as nothing has overtaken it."""

    def __init__(self) -> None:
        self.corrections = 0
        self.opinion: Judgement | None = None  # a model's
        self._tests: Judgement | None = None
        self._user: Judgement | None = None
        self._last_command: Judgement | None = None

    def user_spoke(self, verdict: Verdict | None, turn: str) -> None:
        judge = Judge("user", RULES, f"turn {turn}: {verdict}")
        if verdict is None:
            self._user = None
        elif verdict == "satisfied":
            self._user = judged(None, judge)
        else:
            if verdict != "gives up":
                self.corrections += 1
            self._user = judged(_FAILURES[verdict], judge)

    def files_changed(self) -> None:
        self._user = None
        if self._tests and self._tests.outcome == "success":
            self._tests = None

    def ran(self, run: Run) -> None:
        if shell.only_looks(run.command):
            return
        what = f"`{run.command[:100]}` {'failed' if run.failed else 'passed'}"
        self._user = None
        failed = judged("tool-error", Judge("rules", RULES, what))
        self._last_command = failed if run.failed else None
        if shell.is_check(run.command):
            failure = "failed-check" if run.failed else None
            self._tests = judged(failure, Judge("tests", None, what))

    def judgement(self, reported: str | None) -> Judgement:
        """Any signal from outside comes before a model's opinion; among them, bad news does."""
        seen = [each for each in (self._tests, self._user) if each]
        bad = next((each for each in seen if each.outcome == "failure"), None)
        if reported:
            kind = bad.failure if bad else "other"
            return Judgement(reported, kind if reported == "failure" else None, Judge("reported"))
        return bad or self._user or self._last_command or self._tests or self.opinion or UNKNOWN
