"""A failed command followed by the one that worked."""

import re
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from refl.formats import failure
from refl.formats.skill_text import code
from refl.learn.lesson import Lesson, by_rules
from refl.learn.signals import shell
from refl.learn.signals.commands import Run
from refl.store import playbook
from refl.store.entry import Entry

_PATIENCE = 6  # commands; a fix comes soon after its failure
# The code was wrong, or the network was: another command is no answer to these.
_NOT_THE_COMMAND = re.compile(
    r"(?i)assert|\d+ (?:\w+ )?fail|^FAIL|SyntaxError|TypeError|NameError|\bTS\d{4}\b|timed? ?out"
    r"|temporar|\b(?:429|50[234])\b|ECONNRESET|rate limit"
)
_WRONG_PATH = re.compile(r"(?i)no such file|not found: \S*/|file or directory not found|pathspec")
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
        answered = [each for each in self._open if _same_job(each.run.command, run.command)]
        self._open = [e for e in self._open if e not in answered and len(e.since) < _PATIENCE]
        for each in self._open:
            each.since.append(run)
        return _lesson(answered[0], run) if answered else None


def _same_job(failed: str, worked: str) -> bool:
    before, after = failed.split(), worked.split()
    if shell.is_install(worked) and not shell.is_install(failed):
        return False
    if shell.is_check(failed) and shell.is_check(worked) and before[0] != after[0]:
        return "test" in failed and "test" in worked  # the same tests by another runner
    return set(before) <= set(after) or SequenceMatcher(None, before, after).ratio() >= 0.5


def _lesson(opened: _Open, worked: Run) -> Lesson | None:
    failed = opened.run
    assert failed.answered
    if _ADDRESSES_THE_AGENT.search(failed.answered.quote):
        return None
    error = _ADVICE.split(failed.answered.quote)[0][:120]
    when = f"{code(failed.command)} fails with {code(error)}"
    if worked.command == failed.command:
        # The command itself was right, so it must not be avoided. Something was missing.
        steps = opened.since
        if not 0 < len(steps) <= 2:
            return None
        repair = " and ".join(code(step.command) for step in steps)
        do = f"run {repair} first, then the same command."
    elif _only_another_target(failed, worked):
        return None
    else:
        steps = [step for step in opened.since if shell.is_install(step.command)][-1:]
        do = f"run {', then '.join(code(each.command) for each in [*steps, worked])} instead."
    entry = Entry(
        failure.generalised(playbook.compose(f"{when}.", do), failed.answered.quote),
        "playbook",
        signature=failure.signature(failed.answered.quote),
    )
    evidence = failed.asked, failed.answered, *(step.asked for step in steps), worked.asked
    return Lesson(entry, evidence, by_rules("a failed command, then the one that worked"))


def _only_another_target(failed: Run, worked: Run) -> bool:
    """A mistyped path, a mistyped word, or the same program on something else."""
    before, after = failed.command.split(), worked.command.split()
    gone, new = set(before) - set(after), set(after) - set(before)
    if len(gone) == len(new) == 1 and sorted(min(gone)) == sorted(min(new)):
        return True
    if before[0] != after[0] or any(word.startswith("-") for word in gone | new):
        return False
    names_a_file = any(re.search(r"/|\w\.[a-z]{1,4}$", word) for word in gone)
    return names_a_file or bool(gone and _WRONG_PATH.search(failed.error or ""))
