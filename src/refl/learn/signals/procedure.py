"""A path of several commands that did a job, as the makings of a skill."""

import re
from dataclasses import dataclass, field
from pathlib import PureWindowsPath

from refl.formats import skill_text
from refl.formats.skill_text import code
from refl.learn.detector import wording
from refl.learn.detector.speech import Sentence
from refl.learn.detector.vocabulary import OPENING, VERB, any_of
from refl.learn.lesson import Lesson
from refl.learn.signals import shell
from refl.learn.signals.commands import Run
from refl.store import playbook
from refl.store.change import Evidence

_FEWEST_COMMANDS, _MOST_STEPS = 3, 12
_MOST_EDITS = 2  # a version bump is a step. More than that is work which no list of steps repeats.
# Jobs that come round again, unlike a bug fix or a feature.
_ROUTINE = any_of(
    """deploy release publish ship set_?up bootstrap provision install configure migrate upgrade
    rotate renew back_?up restore rebuild regenerate generate build package export import convert
    sync seed reset onboard roll_(?:out|back) cut bump restart refresh render"""
)
_JOB = re.compile(rf"(?i)\b(?:\w+ (?:the|an?) )?{_ROUTINE}\b[^,.;:!?]*(?:\.\w[^,.;:!?]*)*")
# "I just reset the branch" and "the build is slow" name a job, and do not ask for it.
_ORDER = re.compile(
    r"(?i)(?:^|[,;:] )(?:(?:now|then|first|next|just|please|let'?s"
    r"|(?:can|could|would|will) (?:you|we)"
    r"|(?:i|we)(?: need| want| have|'d like)(?: you)? to|help me|go ahead and|(?:it'?s )?time to"
    rf"|how do (?:i|we)) )*(?:{_ROUTINE}|{VERB}|get|prepare)\b"
)
_ONE_OF_A_KIND = re.compile(r"(?i)\b(?:fix|debug|why|investigate|implement|refactor)\b")
_ASKS_FOR_A_SKILL = re.compile(
    r"(?i)\b(?:as|into) a skill\b"
    r"|\b(?:remember|save|write down) (?:how|th\w+ (?:steps|procedure))\b"
)
_NOT_IN_A_NAME = any_of(
    r"an? the our my this that it to for of in on and with from please me us new next now v?\d.*"
)


@dataclass(frozen=True)
class Procedure:
    name: str
    commands: tuple[str, ...]
    text: str  # its SKILL.md
    evidence: tuple[Evidence, ...]
    proof: str  # how it is known to have worked


@dataclass
class Task:
    """From a request to the next one. Short replies and corrections in between belong to it."""

    request: Evidence | None = None
    steps: dict[str, Run | None] = field(default_factory=dict)  # by their wording; an edit has None
    pitfalls: list[Lesson] = field(default_factory=list)
    skills: set[str] = field(default_factory=set)
    edits: int = 0
    last: Run | None = None

    def ran(self, run: Run) -> None:
        if not shell.only_looks(run.command):
            self.last = run
            if not run.failed:
                self._add(f"Run {code(run.command)}.", run)

    def edited(self, path: str | None) -> None:
        """Without a path, a command made the edit, and is a step itself."""
        self.edits += 1
        if path:
            self._add(f"Update {code(PureWindowsPath(path).name)}.", None)

    def procedure(self, confirmed: bool, reply: str = "") -> Procedure | None:
        """`confirmed` is the user's word, or an outside one. Else a check must have passed."""
        runs = [run for run in self.steps.values() if run]
        commands = tuple(run.command for run in runs)
        checks = list(filter(shell.is_check, commands))
        if not self.request or not self._is_a_clean_path(commands):
            return None
        request = self.request.quote
        routine = _JOB.search(request)
        if not _ASKS_FOR_A_SKILL.search(reply):
            is_routine = routine or (confirmed and not self.edits)
            worked = confirmed or (checks and not self.edits)
            if _ONE_OF_A_KIND.search(request) or self.edits > _MOST_EDITS:
                return None
            if not is_routine or not worked or not _ORDER.search(OPENING.sub("", request)):
                return None
        job = routine[0].strip() if routine else wording.lesson(request).rstrip(".")
        job = job[:1].lower() + job[1:160]
        if not (name := _name_for(job)):
            return None
        proof = "it was confirmed" if confirmed or not checks else f"{code(checks[-1])} passed"
        evidence = self.request, *(run.asked for run in runs)
        return Procedure(name, commands, self._skill(name, job, commands), evidence, proof)

    def _add(self, step: str, run: Run | None) -> None:
        if len(self.steps) <= _MOST_STEPS:
            self.steps.pop(step, None)  # a check that is run twice belongs at the end
            self.steps[step] = run

    def _is_a_clean_path(self, commands: tuple[str, ...]) -> bool:
        if not self.last or self.last.failed or self.skills or len(self.steps) > _MOST_STEPS:
            return False
        does_work = sum(not shell.is_check(each) for each in commands) >= 2
        is_long_enough = len(commands) >= _FEWEST_COMMANDS
        return does_work and is_long_enough and all(map(shell.is_teachable, commands))

    def _skill(self, name: str, job: str, commands: tuple[str, ...]) -> str:
        when = f"Use when asked to {job}."
        if any(re.search(r"\d+\.\d+|\d{4}", each) for each in commands):
            when += " Versions and dates below are those of one run: put in the current ones."
        checks = [f"{code(each)} succeeds." for each in commands if shell.is_check(each)]
        last_check = f"Run {code(commands[-1])}." if shell.is_check(commands[-1]) else None
        return skill_text.new_skill(
            name,
            f"Steps to {job}. Use when asked to do that again.",
            when,
            [step for step in self.steps if step != last_check],
            [playbook.as_sentence(each.entry.text) for each in self.pitfalls],
            checks or ["Every step exits with status 0."],
        )


def request_in(said: list[Sentence]) -> str:
    """The sentence of a turn that names the job."""
    texts = [each.text for each in said]
    named = (text for pattern in (_ONE_OF_A_KIND, _JOB) for text in texts if pattern.search(text))
    return next(named, max(texts, key=len))


def _name_for(job: str) -> str:
    words = re.findall(r"[a-z0-9][a-z0-9.]*", job.lower())
    telling = [word for word in words if not re.fullmatch(_NOT_IN_A_NAME, word)]
    return re.sub(r"[.-]+", "-", "-".join(telling[:4]))[:64].strip("-")
