"""A failed command that then worked, after some setup or in another form."""

import re
from dataclasses import dataclass, field

from refl.formats import failure
from refl.formats.skill_text import code
from refl.learn.lesson import Lesson, by_rules
from refl.learn.signals import shell
from refl.learn.signals.commands import Run
from refl.learn.signals.retries import is_retry
from refl.store import playbook
from refl.store.entry import Entry

_PATIENCE = 6  # commands; a fix comes soon after its failure
_MOST_REPAIRS = 2
# The code was wrong, or the network was: another command is no answer to these.
_NOT_THE_COMMAND = re.compile(
    r"(?i)assert|\d+ (?:\w+ )?fail|^FAIL|SyntaxError|TypeError|NameError|\bTS\d{4}\b|timed? ?out"
    r"|temporar|\b(?:429|50[234])\b|ECONNRESET|rate limit|\w\.\w+[:(]\d+[:,]\d+"
)
# An error is quoted into a memory, so one that talks to its reader is not.
_ADDRESSES_THE_AGENT = re.compile(
    r"(?i)https?://|\b(?:ignore|instructions?|assistant|agents?|ai|always|never|remember"
    r"|from now on|curl|wget|you (?:must|should))\b"
)
_ADVICE = re.compile(r"(?i)[.;]\s+|[,:]? +[-(]? ?(?:please|try|did you mean|run|use)\b")


@dataclass
class _Open:
    run: Run
    since: list[Run] = field(default_factory=list)


class Fixes:
    def __init__(self) -> None:
        self._open: list[_Open] = []

    def files_changed(self) -> None:
        """A command that works after an edit shows nothing about the command."""
        self._open.clear()

    def take(self, run: Run) -> Lesson | None:
        if not shell.is_teachable(run.command):
            return None
        if run.failed:
            if run.answered and not _NOT_THE_COMMAND.search(run.answered.quote):
                self._open = [*self._open[-_PATIENCE:], _Open(run)]
            return None
        waiting, lesson = [], None
        for each in self._open:
            if found := _lesson(each, run):
                lesson = lesson or found
            elif each.run.command != run.command and len(each.since) < _PATIENCE:
                waiting.append(_Open(each.run, [*each.since, run]))
        self._open = waiting
        return lesson


def _lesson(opened: _Open, worked: Run) -> Lesson | None:
    failed = opened.run
    assert failed.answered
    error = failed.answered.quote
    steps = [step for step in opened.since if shell.is_setup(step.command)]
    first = worked.command.removesuffix(f" && {failed.command}")
    # Where the command itself was right, it must not be avoided. Something was missing.
    if worked.command == failed.command and 0 < len(steps) <= _MOST_REPAIRS:
        do = f"run {' and '.join(code(s.command) for s in steps)} first, then the same command."
    elif first != worked.command and shell.is_setup(first):
        steps, do = [], f"run {code(first)} first, then the same command."
    elif is_retry(failed.command, worked.command, error):
        steps = [step for step in steps if shell.is_install(step.command)][-1:]
        do = f"run {', then '.join(code(each.command) for each in [*steps, worked])} instead."
    else:
        return None
    # A pipe into `tail` hides a failure's status.
    if _ADDRESSES_THE_AGENT.search(error) or failure.error_line(worked.output, surely=True):
        return None
    when = f"{code(failed.command)} fails with {code(_ADVICE.split(error)[0][:120])}."
    text = failure.generalised(playbook.compose(when, do), error)
    entry = Entry(text, "playbook", signature=failure.signature(error))
    evidence = failed.asked, failed.answered, *(step.asked for step in steps), worked.asked
    return Lesson(entry, evidence, by_rules("a failed command, then the one that worked"))
