"""`refl solve`: attempts at a task until its check passes, staged as a skill and a lesson."""

import json
import os
import re
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from refl.errors import BadInput
from refl.evaluate import evaluate, knowledge, library
from refl.evaluate.process import Ran
from refl.evaluate.sandbox import Files, Sandbox, text_file
from refl.formats import skill_text
from refl.formats.checks import Check, checks_text
from refl.models.interface import Message, Style, message
from refl.models.talk import Talk
from refl.propose import evaluations, skill_files, skills
from refl.propose.origin import Origin
from refl.propose.places import find_approved
from refl.propose.remember import remember
from refl.propose.staging import Staging
from refl.propose.workspace import Workspace
from refl.recall.hits import Hit
from refl.secrets import redact
from refl.solve import attempts
from refl.solve.attempts import Attempt
from refl.store.change import Evaluator, Evidence
from refl.store.entry import Entry
from refl.store.files import Content
from refl.store.paths import CHECKS_FILE, SKILL_FILE, refusal
from refl.text import one_line

_FILLER = "a an and the that which to of in for with write make create function script python"
_DEFINITION = re.compile(r"(?m)^(?:async )?(?:def|class) ([a-zA-Z]\w*)(\(.*\))?")


@dataclass(frozen=True, kw_only=True)
class Job:
    task: str
    check: str | None
    file: str
    given: Files  # what the check needs beside the solution
    name: str | None
    most: int
    style: Style
    user: str | None
    on_attempt: Callable[[int, Attempt], None]


@dataclass
class Solving(Staging):
    solved: bool | None = None  # None if only the model itself judged
    solution: str = ""
    attempts: list[Attempt] = field(default_factory=list)
    retrieved: list[str] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        judge = "self-judged" if self.solved is None else "check"
        tried = [each._asdict() for each in self.attempts]
        return vars(self) | super().to_json() | {"judged_by": judge, "attempts": tried}


def given_files(check: str | None, file: str, named: Sequence[str]) -> Files:
    """Those that `named` lists, and those below the current folder that the check mentions."""
    if refusal(f"skills/x/{file}") or file in (SKILL_FILE, CHECKS_FILE):
        raise BadInput(f"{file!r} cannot name the solution", "Give a plain name such as solve.sh.")
    try:
        words = shlex.split(check or "")
    except ValueError:
        words = (check or "").split()
    mentioned = [os.path.normpath(word.partition("::")[0].rstrip(";")) for word in words]
    contents: dict[str, Content] = {}
    own = [w for w in mentioned if not refusal(f"skills/x/{w}") and os.path.exists(w)]
    # A program in .venv is no part of the check, and the store's folders stay out of the sandbox.
    for path in [*(w for w in own if not re.match(r"\.|(?:skills|memories)(?:/|$)", w)), *named]:
        if not os.path.exists(path):
            raise BadInput(
                f"{path} does not exist", "Name a file or a folder that the check needs."
            )
        source = Path(path).resolve()
        inside = os.path.normpath(path).replace(os.sep, "/")
        place = source.name if refusal(f"skills/x/{inside}") else inside
        contents |= skills.read_folder(source.parent, source.name, f"skills/x/{place}")
    found = {path.removeprefix("skills/x/"): content for path, content in contents.items()}
    return {path: content for path, content in found.items() if path != file}


def solve(
    workspace: Workspace, job: Job, talk: Talk, sandbox: Sandbox | None, origin: Origin
) -> Solving:
    hits = knowledge.relevant(workspace, job.task, job.user)
    result, opening = Solving(retrieved=[hit.id for hit in hits]), _opening(workspace, job, hits)

    def check(code: str) -> Ran:
        assert sandbox and job.check
        work = {**job.given, job.file: text_file(code)}
        return sandbox.run(job.check, work, library.library_for(workspace, job.check, work))

    if sandbox:
        tried = attempts.with_reflection(talk, opening, check, job.most, job.style)
    else:
        tried = attempts.with_critique(talk, opening, job.most, job.style)
    for attempt in tried:
        result.attempts.append(attempt)
        result.solution, result.solved = attempt.text, attempt.passed
        job.on_attempt(len(result.attempts), attempt)
    verdict = "wrote it" if sandbox else "self-judged: no check was run"
    writer = Evaluator("model", talk.backend.name, verdict, talk.backend.sha256)
    origin = replace(origin, evaluator=writer, evidence=(Evidence(None, "task", job.task),))
    if result.solved or (result.solved is None and job.name):
        result += _stage_skill(workspace, job, result.solution, sandbox, origin)
    if result.solved:
        result += _stage_lesson(workspace, job, result.attempts, origin)
    return result


def _opening(workspace: Workspace, job: Job, hits: list[Hit]) -> list[Message]:
    instructions = (
        f"You write the file {job.file}. Reply with the whole file in one code block, and no tests."
        if job.check
        else "You do the user's task. Reply with the finished work alone."
    )
    system = knowledge.with_lessons(instructions, knowledge.lessons_in(hits))
    if offered := [_offer(workspace, hit) for hit in hits if hit.tier == "procedural"]:
        system += "\nApproved skills that you can use:\n" + "\n".join(offered)
    return [message("system", system), message("user", job.task)]


def _offer(workspace: Workspace, hit: Hit) -> str:
    """A skill's description, and how to import what its Python files define."""
    folder, calls = str(hit.path).rpartition("/")[0], []
    for path, content in skill_files.approved_files(workspace, folder).items():
        inner = path.removeprefix(f"{folder}/")
        if inner.endswith(".py") and not Check("", "").owns(inner):
            for name, rest in _DEFINITION.findall(content.data.decode(errors="replace")):
                calls.append(f"  from {_module(hit.id, inner)} import {name}  # {name}{rest}")
    about = one_line(hit.text.partition("\n")[0] if calls else hit.text, 600)
    return "\n".join([f"- {about}", *(calls[:8] or [f"  Its files are in $REFL_SKILLS/{hit.id}."])])


def _module(skill: str, file: str) -> str:
    return f"skills.{library.module_of(skill)}.{file.removesuffix('.py').replace('/', '.')}"


def _stage_skill(
    workspace: Workspace, job: Job, solution: str, sandbox: Sandbox | None, origin: Origin
) -> Staging:
    name = job.name or _free_name(workspace, job.task, solution)
    folder = find_approved(workspace, name) or skill_files.new_folder(name)
    name = folder.rpartition("/")[2]
    about = one_line(job.task, 300)
    if job.check:
        steps = [f"Use `{job.file}` in this folder."]
        if job.file.endswith(".py"):
            steps.append(f"In `refl solve`, import it as `{_module(name, job.file)}`.")
        text = skill_text.new_skill(name, about, job.task, steps, [], [skill_text.code(job.check)])
        checks = checks_text([Check("given check", job.check, tuple(job.given))])
        texts = {SKILL_FILE: text, job.file: solution, CHECKS_FILE: checks}
    else:
        header = f"name: {name}\ndescription: {json.dumps(about, ensure_ascii=False)}"
        texts = {SKILL_FILE: f"---\n{header}\n---\n{solution}\n"}
    given = {f"{folder}/{path}": content for path, content in job.given.items()}
    used = [each for each in library.named_in(workspace, [solution.encode()]) if each != folder]
    origin = replace(origin, derived_from=tuple(workspace.ledger.touching(f)[0] for f in used))
    contents = skill_files.with_texts(given, folder, texts)
    staging = skills.propose_files(workspace, folder, contents, origin)
    if sandbox and staging.staged:
        # Run again on what was staged, which redaction may have altered.
        evaluate.run_checks(workspace, staging.staged[0], lambda: sandbox, own_origin="given")
    staging.staged = [evaluations.attached(workspace, change) for change in staging.staged]
    return staging


def _stage_lesson(workspace: Workspace, job: Job, tried: list[Attempt], origin: Origin) -> Staging:
    """Only the reflection that a pass followed has shown that it helps."""
    if len(tried) < 2 or not tried[-2].reflection:
        return Staging()
    failure = Evidence(None, f"attempt {len(tried) - 1}", (tried[-2].output or "")[-300:])
    origin = replace(
        origin,
        evidence=(*origin.evidence, failure),
        evaluator=replace(origin.evaluator, result="a reflection; the next attempt passed"),
    )
    text = f"For “{one_line(job.task, 100)}”: {tried[-2].reflection}"
    return remember(workspace, Entry(redact(text), "learning", user=job.user), None, origin)


def _free_name(workspace: Workspace, task: str, solution: str) -> str:
    defined = _DEFINITION.findall(solution)
    named = [name for name, _ in defined if name in task]
    words = re.findall("[a-z0-9]+", (named[0] if named else task).lower())
    words = words if named else [word for word in words if word not in _FILLER.split()]
    stem = "-".join(words[:4])[:56].strip("-") or "solution"
    stem = stem if stem[0].isalpha() else f"task-{stem}"
    waiting = {p.split("/")[1] for change in workspace.inbox.load_all()[0] for p in change.paths}
    names = (stem if number == 1 else f"{stem}-{number}" for number in range(1, 10_000))
    return next(n for n in names if n not in waiting and not find_approved(workspace, n))
