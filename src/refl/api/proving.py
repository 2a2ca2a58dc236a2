"""The methods of `Store` that run checks: on a pending change, on the past, and on a new task."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from refl.api.base import AnyPath, user_name
from refl.api.deciding import Deciding
from refl.errors import BadInput
from refl.text import encodable

if TYPE_CHECKING:
    from refl.evaluate.bisection import Bisection, Step
    from refl.evaluate.evaluate import Evaluated
    from refl.models.interface import Backend
    from refl.solve.attempts import Attempt
    from refl.solve.solve import Solving


class Proving(Deciding):
    def evaluate(
        self,
        id: str,
        *,
        check: str | None = None,
        task: str | None = None,
        tasks: AnyPath | None = None,
        model: str | Backend | None = None,
        sandbox: bool = True,
    ) -> Evaluated:
        """Run a pending skill's checks before and after it, and `check` too if one is given.

        A memory is evaluated on `tasks`, a YAML file, or on one `task` with its `check`.
        """
        from refl.evaluate import evaluate
        from refl.evaluate.sandbox import Sandbox
        from refl.formats.checks import Check, Task, read_tasks
        from refl.models.talk import talking
        from refl.propose.checks import stale_reason, validated

        if task and not check:
            raise BadInput("A task needs a check", "Add --check COMMAND; it reads the answer.")
        replayed = read_tasks(Path(tasks).read_bytes(), str(tasks)) if tasks else []
        replayed += [Task(encodable(task), check)] if task else []
        with self._workspace() as workspace:
            change = validated(workspace, workspace.pending_change(id))
            if stale := stale_reason(workspace, change):
                raise stale
            box = partial(Sandbox, workspace.settings, self._layout, off=not sandbox)
            if not replayed:
                return evaluate.run_checks(
                    workspace, change, box, [Check(check, check)] if check else []
                )
            with talking(workspace.settings, model) as talk:
                return evaluate.replay(workspace, change, replayed, talk, box)

    def bisect(
        self,
        command: Sequence[str],
        *,
        good: str | None = None,
        on_step: Callable[[Step], None] = lambda _: None,
    ) -> Bisection:
        """Find the approved change after which a command fails. It runs on copies of the store."""
        from refl.evaluate.bisection import bisect

        with self._workspace() as workspace:
            return bisect(
                workspace, [command] if isinstance(command, str) else command, good, on_step
            )

    def solve(
        self,
        task: str,
        check: str | None = None,
        *,
        refine: bool = False,
        file: str = "solution.py",
        files: Sequence[AnyPath] = (),
        name: str | None = None,
        attempts: int = 4,
        max_tokens: int = 1024,
        seed: int = 0,
        user: str | None = None,
        model: str | Backend | None = None,
        sandbox: bool = True,
        on_attempt: Callable[[int, Attempt], None] = lambda *_: None,
    ) -> Solving:
        """Have a model write `file` until `check` passes, and stage the skill and the lesson.

        With `refine` and no check, the model judges its own work, which is staged only if named.
        """
        from refl.evaluate.sandbox import Sandbox
        from refl.models.interface import Style
        from refl.models.talk import talking
        from refl.propose.origin import stated
        from refl.propose.skill_files import new_folder
        from refl.secrets import redact
        from refl.solve import solve

        if bool(check) == refine:
            raise BadInput("Say how the work is judged", "Give either --check COMMAND or --refine.")
        if not task.strip() or attempts < 1:
            raise BadInput("There is nothing to attempt", "Give a task, and at least 1 attempt.")
        if name:
            new_folder(name)
        job = solve.Job(
            task=redact(task).strip(),
            check=check and encodable(check),
            file=file,
            given=solve.given_files(check, file, list(map(str, files))),
            name=name,
            most=attempts,
            style=Style(max_tokens, seed=seed),
            user=user_name(user),
            on_attempt=on_attempt,
        )
        with self._workspace() as workspace, talking(workspace.settings, model) as talk:
            box = None if refine else Sandbox(workspace.settings, self._layout, off=not sandbox)
            origin = stated(workspace, "solve:refl")
            return solve.solve(workspace, job, talk, box, origin)
