"""`refl eval`: a skill's checks before and after a change, or tasks without and with a memory."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from refl.errors import BadInput, Failed
from refl.evaluate import knowledge
from refl.evaluate.library import library_for
from refl.evaluate.sandbox import Files, Sandbox, text_file
from refl.formats.checks import Check, Task, read_checks
from refl.models.interface import Style
from refl.models.talk import Talk
from refl.notices import notify
from refl.propose import evaluations
from refl.propose.skill_files import approved_files
from refl.propose.workspace import Workspace
from refl.secrets import redact
from refl.store.change import Change, now
from refl.store.evaluation import Evaluation, Trial
from refl.store.files import Content
from refl.store.paths import CHECKS_FILE
from refl.text import one_line

REPLAY_INSTRUCTIONS = "You are a helpful assistant. Answer briefly."
_KEPT_OUTPUT = 2000


class Shown(NamedTuple):
    """A trial with what it printed, which is shown and never stored."""

    trial: Trial
    before: str | None
    after: str


@dataclass(frozen=True)
class Evaluated:
    id: str
    evaluation: Evaluation
    shown: list[Shown]

    @property
    def passed(self) -> bool:
        return self.evaluation.passed

    def to_json(self) -> dict[str, Any]:
        trials = [
            each.trial._asdict() | {"output_before": each.before, "output_after": each.after}
            for each in self.shown
        ]
        return (
            {"id": self.id, "passed": self.passed} | self.evaluation.to_json() | {"trials": trials}
        )


def run_checks(
    workspace: Workspace,
    change: Change,
    sandbox: Callable[[], Sandbox],
    given: Sequence[Check] = (),
    own_origin: str = "self-written",
) -> Evaluated:
    """`own_origin` says where the checks that the change itself brings came from."""
    folders, shown = evaluations.skills_of(workspace, change), list[Shown]()
    base, box = evaluations.base_of(workspace, change), cache(sandbox)
    edited = {path: new for path, (_, new) in change.edits().items()}
    for folder in folders:
        approved = approved_files(workspace, folder)
        old, new = _relative(approved, folder), _relative(approved | edited, folder)
        for check, origin, tests in _planned(folder, old, new, given, own_origin):
            # Each side gets the same tests, so a change cannot pass by weakening them.
            sides = [_with_tests(side, tests, check) if side else None for side in (old, new)]
            before, after = (
                box().run(check.run, work, library_for(workspace, check.run, work, but=folder))
                if work is not None
                else None
                for work in sides
            )
            assert after
            name = check.name if len(folders) == 1 else f"{folder}: {check.name}"
            trial = Trial(_tidy(name), origin, before and before.ok, after.ok, redact(check.run))
            outputs = (r and _kept(f"{r.output.rstrip()}\n[{r.verdict}]") for r in (before, after))
            shown.append(Shown(trial, next(outputs), next(outputs) or ""))
    if not shown:
        raise Failed(
            f"{change.id} cannot be checked: there is no {CHECKS_FILE} for it",
            "Add one, or give --check COMMAND." if folders else "For a memory, give --tasks FILE.",
        )
    trials = tuple(each.trial for each in shown)
    found = Evaluation("checks", change.sha256, base, trials, now(), box().kind)
    return _recorded(workspace, change, found, shown)


def replay(
    workspace: Workspace,
    change: Change,
    tasks: Sequence[Task],
    talk: Talk,
    sandbox: Callable[[], Sandbox],
) -> Evaluated:
    """The other approved entries that bear on a task are in both prompts."""
    if change.text is None:
        raise BadInput(
            f"{change.id} is not a change to one memory", "For a skill, leave out tasks."
        )
    box = sandbox() if any(task.check for task in tasks) else None
    user, shown = change.entry.user if change.entry else None, []
    for task in tasks:
        hits = knowledge.relevant(workspace, task.task, user)
        kept = [hit.text for hit in hits if hit.path not in change.paths]
        prompts = [hit.text for hit in hits], [change.text] * bool(change.files[0].after) + kept
        before, after = (_answer(talk, task, lessons) for lessons in prompts)
        verdicts = (_is_right(task, answer, box) for answer in (before, after))
        trial = Trial(_tidy(task.task), "given", next(verdicts), next(verdicts), _rule(task))
        shown.append(Shown(trial, _kept(before), _kept(after)))
    found = Evaluation(
        *("replay", change.sha256, evaluations.base_of(workspace, change)),
        *(tuple(each.trial for each in shown), now(), box.kind if box else None),
        *(talk.backend.name, talk.backend.sha256),
    )
    return _recorded(workspace, change, found, shown)


def _planned(
    folder: str, old: Files, new: Files, given: Sequence[Check], own_origin: str
) -> Iterator[tuple[Check, str, Files | None]]:
    """Each check, where it is from, and the version of the skill whose test files it uses."""
    approved, proposed = (
        read_checks(side[CHECKS_FILE].data, f"{folder}/{CHECKS_FILE}")
        if CHECKS_FILE in side
        else []
        for side in (old, new)
    )
    for check in approved:
        yield check, "approved", old
    for check in proposed:
        is_same = check in approved and _with_tests(new, old, check) == {
            **new,
            CHECKS_FILE: old[CHECKS_FILE],
        }
        if not is_same:
            yield check, own_origin, new
    for check in given:
        yield check, "given", None


def _with_tests(side: Files, tests: Files | None, check: Check) -> Files:
    if tests is None:
        return side
    own = {path: content for path, content in side.items() if not check.owns(path)}
    return own | {path: content for path, content in tests.items() if check.owns(path)}


def _relative(contents: Mapping[str, Content | None], folder: str) -> Files:
    inside = {p: c for p, c in contents.items() if c and p.startswith(f"{folder}/")}
    return {path.removeprefix(f"{folder}/"): content for path, content in inside.items()}


def _answer(talk: Talk, task: Task, lessons: list[str]) -> str:
    system = knowledge.with_lessons(REPLAY_INSTRUCTIONS, lessons)
    return talk.say(
        [{"role": "system", "content": system}, {"role": "user", "content": task.task}], Style()
    )


def _is_right(task: Task, answer: str, box: Sandbox | None) -> bool:
    if (task.expect and not re.search(task.expect, answer)) or (
        task.forbid and re.search(task.forbid, answer)
    ):
        return False
    work = {"answer.txt": text_file(answer + "\n")}
    return not (task.check and box) or box.run(task.check, work, stdin=answer + "\n").ok


def _rule(task: Task) -> str:
    return redact("; ".join(f"{k}: {v}" for k, v in task._asdict().items() if v and k != "task"))


def _recorded(
    workspace: Workspace, change: Change, found: Evaluation, shown: list[Shown]
) -> Evaluated:
    try:
        evaluations.save(workspace, found)
    except OSError as error:
        notify(f"The result cannot be recorded, so a reviewer must run it again: {error}")
    return Evaluated(change.id, found, shown)


def _tidy(name: str) -> str:
    return one_line(redact(name), 120)


def _kept(output: str) -> str:
    return redact(output).strip()[-_KEPT_OUTPUT:]
