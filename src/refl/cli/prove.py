"""eval, bisect and solve."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from refl.api import Store
from refl.cli.options import AsJson, ChangeId, ForUser, Model, StoreDir, open_for_writing
from refl.cli.output import complain, fitted, paint, print_json, print_staging, say
from refl.errors import BadInput
from refl.text import count, one_line, visible_lines

if TYPE_CHECKING:
    from refl.evaluate.bisection import Step
    from refl.evaluate.evaluate import Evaluated
    from refl.solve.attempts import Attempt

NoSandbox = Annotated[
    bool, typer.Option("--no-sandbox", help="Run unreviewed code with all your rights.")
]
_MARKS = {True: ("pass", "green"), False: ("FAIL", "red"), None: ("-", None)}
_SHOWN_LINES = 12


def eval(
    id: ChangeId,
    check: Annotated[
        str | None, typer.Option(metavar="COMMAND", help="A check of your own, or the task's.")
    ] = None,
    task: Annotated[str | None, typer.Option(metavar="TEXT", help="A task to replay.")] = None,
    tasks: Annotated[str | None, typer.Option(metavar="FILE", help="Tasks to replay.")] = None,
    model: Model = None,
    no_sandbox: NoSandbox = False,
    store: StoreDir = None,
    as_json: AsJson = False,
) -> None:
    """Run a skill's checks.yaml before and after a change, or replay tasks for a memory.

    Exits 1 if a check fails after the change. The result goes into the receipt.

    Example: `refl eval 3fa9 --task "Add lodash" --check "grep -q pnpm"`
    """
    result = Store.open(store).evaluate(
        id,
        check=check,
        task=task,
        tasks=tasks,
        model=" || ".join(model or []),
        sandbox=not no_sandbox,
    )
    print_json(result) if as_json else _print_evaluated(result)
    if not result.passed:
        raise typer.Exit(1)


def bisect(
    command: Annotated[
        list[str], typer.Argument(metavar="COMMAND", help="After `--`. Exit 125 skips.")
    ],
    good: Annotated[
        str | None, typer.Option(metavar="ID", help="A change after which it passed.")
    ] = None,
    store: StoreDir = None,
    as_json: AsJson = False,
) -> None:
    """Find the approved change after which a command fails. It runs in copies of the store.

    Example: `refl bisect -- sh skills/ship-docs/scripts/build.sh`
    """

    def tell(step: "Step") -> None:
        complain(f"{step.verdict:<7} {f'after {step.id}' if step.id else 'in the empty store'}")

    result = Store.open(store).bisect(command, good=good, on_step=tell)
    if as_json:
        print_json(result)
    elif result.change is None:
        say("The command passes on what is approved now, so there is nothing to find.")
    else:
        from refl.cli import render

        say("The command fails after this change:")
        render.print_change(result.change)
        if result.suspects[1:]:
            say(f"\nSome were skipped, so it is one of: {', '.join(result.suspects)}", fg="yellow")
        print()
        say(f"To undo it: {result.rollback}")


def solve(
    task: Annotated[str, typer.Argument(metavar="TASK", help="What to make.")],
    check: Annotated[
        str | None, typer.Option(metavar="COMMAND", help="Exits 0 when the solution is right.")
    ] = None,
    refine: Annotated[
        bool, typer.Option("--refine", help="With no check: draft, critique and rewrite.")
    ] = False,
    file: Annotated[str, typer.Option(metavar="NAME", help="The file to write.")] = "solution.py",
    files: Annotated[
        list[str] | None, typer.Option("--with", metavar="PATH", help="More that the check needs.")
    ] = None,
    name: Annotated[str | None, typer.Option(metavar="SKILL", help="The skill's name.")] = None,
    attempts: Annotated[int, typer.Option(metavar="N", min=1, help="At most this many.")] = 4,
    max_tokens: Annotated[int, typer.Option(metavar="N", min=16, help="For an attempt.")] = 1024,
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="For sampling retries.")] = 0,
    out: Annotated[str | None, typer.Option(metavar="FILE", help="Save the result here.")] = None,
    user: ForUser = None,
    model: Model = None,
    no_sandbox: NoSandbox = False,
    store: StoreDir = None,
    as_json: AsJson = False,
) -> None:
    """Attempt a task, reflecting on each failed check, and stage the solution as a skill.

    The check runs in a sandbox, beside the solution and the files that it names.
    Exits 1 if the task stays unsolved.

    Example: `refl solve "Write slugify(text)" --check "python test_slugify.py"`
    """
    if out and Path(out).exists():
        raise BadInput(f"{out} exists", "Name a new file.")
    result = open_for_writing(store).solve(
        task,
        check,
        refine=refine,
        file=file,
        files=files or (),
        name=name,
        attempts=attempts,
        max_tokens=max_tokens,
        seed=seed,
        user=user,
        model=" || ".join(model or []),
        sandbox=not no_sandbox,
        on_attempt=_tell_attempt,
    )
    if as_json:
        print_staging(result, as_json)
    elif result.solved is False:
        say(f"Not solved in {count(len(result.attempts), 'attempt')}, so nothing was staged.")
        _print_output(result.attempts[-1].output or "")
    else:
        print(visible_lines(result.solution).rstrip(), end="\n\n")
        if refine:
            say("Self-judged: only the model itself has checked this.", fg="yellow")
        if result.staged or result.skipped:
            print_staging(result, as_json)
    if result.solved is False:
        raise typer.Exit(1)
    if out:
        Path(out).write_text(result.solution, "utf-8")


def _tell_attempt(number: int, attempt: "Attempt") -> None:
    state = {True: "passed", False: "failed", None: "written"}[attempt.passed]
    thought = f": {one_line(attempt.reflection, 300)}" if attempt.reflection else ""
    complain(f"attempt {number} {state}{thought}")


def _print_evaluated(result: "Evaluated") -> None:
    is_replay = result.evaluation.kind == "replay"
    say(
        f"without  with   {'origin':<14}task"
        if is_replay
        else f"before   after  {'origin':<14}check",
        dim=True,
    )
    for trial, before, after in result.shown:
        marks = (_MARKS[trial.before], 9), (_MARKS[trial.after], 7)
        cells = (paint(f"{word:<{width}}", fg=colour) for (word, colour), width in marks)
        print(*cells, f"{trial.origin:<14}", fitted(trial.name, 30), sep="")
        if is_replay:
            _print_output(
                f"without: {one_line(before or '', 200)}\nwith:    {one_line(after, 200)}"
            )
        elif not trial.after:
            _print_output(after)
    say(f"{result.id}: {result.evaluation}", fg="green" if result.passed else "red")


def _print_output(output: str) -> None:
    for line in output.splitlines()[-_SHOWN_LINES:]:
        say(f"    {line.expandtabs(4)}", dim=True)
