"""A path of several commands that did a job, as the makings of a skill."""

import re
from dataclasses import dataclass, field

from refl.formats import skill_text
from refl.formats.skill_text import code
from refl.learn.detector import wording
from refl.learn.detector.speech import Sentence
from refl.learn.detector.vocabulary import any_of
from refl.learn.lesson import Lesson
from refl.learn.signals import shell
from refl.learn.signals.commands import Run
from refl.store import playbook
from refl.store.change import Evidence

_FEWEST_STEPS, _MOST_STEPS = 3, 12
# Jobs that come round again, unlike a bug fix or a feature.
_ROUTINE = any_of(
    """deploy release publish ship set_?up bootstrap provision install configure migrate upgrade
    rotate renew back_?up restore rebuild regenerate generate build package export import convert
    sync seed reset onboard roll_(?:out|back) cut bump restart refresh render"""
)
_REQUEST = re.compile(rf"(?i)\b{_ROUTINE}\b[^,.;:!?]*(?:\.\w[^,.;:!?]*)*")
_ONE_OF_A_KIND = re.compile(r"(?i)\b(?:fix|debug|why|investigate|implement|refactor)\b")
_ASKS_FOR_A_SKILL = re.compile(
    r"(?i)\b(?:as|into) a skill\b"
    r"|\b(?:remember|save|write down) (?:how|th\w+ (?:steps|procedure))\b"
)
_NOT_IN_A_NAME = any_of(
    r"an? the our my this that it to for of in on and with from please me us new next now v?\d.*"
)


def request_in(said: list[Sentence]) -> str:
    """The sentence of a turn that names the job."""
    texts = [each.text for each in said]
    named = (
        text for pattern in (_ONE_OF_A_KIND, _REQUEST) for text in texts if pattern.search(text)
    )
    return next(named, max(texts, key=len))


@dataclass(frozen=True)
class Procedure:
    name: str
    steps: tuple[str, ...]
    text: str  # its SKILL.md
    evidence: tuple[Evidence, ...]
    proof: str  # how it is known to have worked


@dataclass
class Task:
    """From a request to the next one. Short replies and corrections in between belong to it."""

    request: Evidence | None = None
    steps: dict[str, Run] = field(default_factory=dict)
    pitfalls: list[Lesson] = field(default_factory=list)
    skills: set[str] = field(default_factory=set)
    edits: int = 0
    last: Run | None = None

    def ran(self, run: Run) -> None:
        if shell.only_looks(run.command):
            return
        self.last = run
        if not run.failed and len(self.steps) <= _MOST_STEPS:
            self.steps.pop(run.command, None)  # a check that is run twice belongs at the end
            self.steps[run.command] = run

    def procedure(self, confirmed: bool, reply: str = "") -> Procedure | None:
        """`confirmed` is the user's word, or an outside one. Else the last step must be a check."""
        if not self.request or not self.last or self.last.failed or self.skills:
            return None
        steps, request = list(self.steps), self.request.quote
        if not _FEWEST_STEPS <= len(steps) <= _MOST_STEPS or not all(
            map(shell.is_teachable, steps)
        ):
            return None
        checked, routine = shell.is_check(steps[-1]), _REQUEST.search(request)
        # Edits are not among the steps, so a path that rests on them would mislead.
        recurs = not self.edits and not _ONE_OF_A_KIND.search(request) and (routine or confirmed)
        if not (recurs and (confirmed or checked)) and not _ASKS_FOR_A_SKILL.search(reply):
            return None
        job = routine[0].strip() if routine else wording.lesson(request).rstrip(".")
        job = job[:1].lower() + job[1:160]
        words = [
            w
            for w in re.findall(r"[a-z0-9][a-z0-9.]*", job.lower())
            if not re.fullmatch(_NOT_IN_A_NAME, w)
        ]
        name = "-".join(words[:4]).replace(".", "-")[:64].strip("-")
        if not name or sum(not shell.is_check(step) for step in steps) < 2:
            return None
        proof = f"{code(steps[-1])} passed" if checked else "it was confirmed to have worked"
        evidence = self.request, *(run.asked for run in self.steps.values())
        return Procedure(
            name, tuple(steps), self._skill(name, job, steps, checked), evidence, proof
        )

    def _skill(self, name: str, job: str, steps: list[str], checked: bool) -> str:
        when = f"Use when asked to {job}."
        if any(re.search(r"\d+\.\d+|\d{4}", step) for step in steps):
            when += " Versions and dates below are those of one run: put in the current ones."
        return skill_text.new_skill(
            name,
            f"Steps to {job}. Use when asked to do that again.",
            when,
            [f"Run {code(step)}." for step in (steps[:-1] if checked else steps)],
            [playbook.as_sentence(each.entry.text) for each in self.pitfalls],
            [f"{code(steps[-1])} succeeds." if checked else "Every step exits with status 0."],
        )
