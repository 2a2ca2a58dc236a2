"""A failed command that then worked, after some setup or in another form."""

import re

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


class Fixes:
    def __init__(self) -> None:
        self._open: list[tuple[Run, list[Run]]] = []  # a failure, and what worked since

    def files_changed(self) -> None:
        """A command that works after an edit shows nothing about the command."""
        self._open.clear()

    def take(self, run: Run) -> Lesson | None:
        if not shell.is_teachable(run.command):
            return None
        if run.failed:
            if run.answered and not _NOT_THE_COMMAND.search(run.answered.quote):
                self._open = [*self._open[-_PATIENCE:], (run, [])]
            return None
        waiting, lesson = [], None
        for failed, since in self._open:
            if found := _lesson(failed, since, run):
                lesson = lesson or found
            elif failed.command != run.command and len(since) < _PATIENCE:
                waiting.append((failed, [*since, run]))
        self._open = waiting
        return lesson


def _lesson(failed: Run, since: list[Run], worked: Run) -> Lesson | None:
    assert failed.answered
    error = failed.answered.quote
    steps = [step for step in since if shell.is_setup(step.command)]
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
