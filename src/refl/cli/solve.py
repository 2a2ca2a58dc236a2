from pathlib import Path
from typing import Annotated

import typer

from refl.cli.printing.output import complain, print_last_lines, print_staging, say
from refl.cli.shared import options, stores
from refl.errors import BadInput
from refl.solve.attempts import Attempt
from refl.text import count, one_line, visible_lines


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
    max_tokens: Annotated[
        int, typer.Option(metavar="N", min=16, help="For an attempt, beside `thinking_tokens`.")
    ] = 1024,
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="For sampling retries.")] = 0,
    out: Annotated[str | None, typer.Option(metavar="FILE", help="Save the result here.")] = None,
    user: options.ForUser = None,
    model: options.Model = None,
    no_sandbox: options.NoSandbox = False,
    store: options.StoreDir = None,
    as_json: options.AsJson = False,
) -> None:
    """Attempt a task, reflecting on each failed check, and stage the solution as a skill.

    The check runs in a sandbox, beside the solution and the files that it names.
    Exits 1 if the task stays unsolved.

    A text model gets up to five approved skills and lessons, and writes `solution.py`. On a pass
    the skill is staged as evaluated, and the last reflection as a memory. A later solution can use
    the approved skill: `from skills.slugify.solution import slugify`. The result of `--refine` is
    labelled self-judged, and is staged only with a `--name`.

    JSON: `{staged, skipped, solved, judged_by, solution, retrieved, attempts: [{text, passed,
    output, reflection}]}`.

    Example: `refl solve "Write slugify(text)" --check "python test_slugify.py"`
    """
    if out and Path(out).exists():
        raise BadInput(f"{out} exists", "Name a new file.")
    result = stores.for_writing(store).solve(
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
        model=options.model_chain(model),
        sandbox=not no_sandbox,
        on_attempt=_tell_attempt,
    )
    if as_json:
        print_staging(result, as_json)
    elif result.solved is False:
        say(f"Not solved in {count(len(result.attempts), 'attempt')}, so nothing was staged.")
        print_last_lines(result.attempts[-1].output or "")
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


def _tell_attempt(number: int, attempt: Attempt) -> None:
    state = {True: "passed", False: "failed", None: "written"}[attempt.passed]
    thought = f": {one_line(attempt.reflection, 300)}" if attempt.reflection else ""
    complain(f"attempt {number} {state}{thought}")
