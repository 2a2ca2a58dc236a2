"""What refl found when it ran a change's checks itself."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, NamedTuple

NAME = "refl eval"


class Trial(NamedTuple):
    """One check or task, without and with the change."""

    name: str
    origin: str  # approved (earlier), given (by whoever ran it), or self-written (by the proposer)
    before: bool | None  # None if there was nothing to run it on
    after: bool
    run: str | None = None


@dataclass(frozen=True)
class Evaluation:
    kind: str  # checks or replay
    sha256: str  # of the change
    base: str  # a digest of the approved files that it was run beside
    trials: tuple[Trial, ...]
    time: str
    sandbox: str | None = None
    model: str | None = None
    model_sha256: str | None = None

    @property
    def passed(self) -> bool:
        return all(trial.after for trial in self.trials)

    @property
    def result(self) -> str:
        return "pass" if self.passed else "fail"

    def __str__(self) -> str:
        totals = Counter(trial.origin for trial in self.trials)
        passes = Counter(trial.origin for trial in self.trials if trial.after)
        shares = [f"{passes[origin]} of {total} {origin}" for origin, total in totals.items()]
        what = "checks" if self.kind == "checks" else f"tasks on {self.model}"
        return f"{self.result} ({', '.join(shares)} {what})"

    def to_json(self) -> dict[str, Any]:
        trials = [trial._asdict() for trial in self.trials]
        return vars(self) | {"result": self.result, "trials": trials}
