from typing import Annotated

import typer

from refl.cli.printing.output import fitted, paint, print_json, print_last_lines, say
from refl.cli.shared import options, stores
from refl.evaluate.evaluate import Evaluated
from refl.text import one_line

_MARKS = {True: ("pass", "green"), False: ("FAIL", "red"), None: ("-", None)}


def eval(
    id: options.ChangeId,
    check: Annotated[
        str | None, typer.Option(metavar="COMMAND", help="A check of your own, or the task's.")
    ] = None,
    task: Annotated[str | None, typer.Option(metavar="TEXT", help="A task to replay.")] = None,
    tasks: Annotated[str | None, typer.Option(metavar="FILE", help="Tasks to replay.")] = None,
    model: options.Model = None,
    no_sandbox: options.NoSandbox = False,
    store: options.StoreDir = None,
    as_json: options.AsJson = False,
) -> None:
    """Run a skill's checks.yaml before and after a change, or replay tasks for a memory.

    Exits 1 if a check fails after the change. The result goes into the receipt.

    JSON: `{id, passed, result, kind, sandbox, model, trials: [{name, origin, run, before, after,
    output_before, output_after}]}`.

    Example: `refl eval 3fa9 --task "Add lodash" --check "grep -q pnpm"`
    """
    result = stores.opened(store).evaluate(
        id,
        check=check,
        task=task,
        tasks=tasks,
        model=options.model_chain(model),
        sandbox=not no_sandbox,
    )
    if as_json:
        print_json(result)
    else:
        _print_evaluated(result)
    if not result.passed:
        raise typer.Exit(1)


def _print_evaluated(result: Evaluated) -> None:
    is_replay = result.evaluation.kind == "replay"
    first, second, last = ("without", "with", "task") if is_replay else ("before", "after", "check")
    say(f"{first:<9}{second:<7}{'origin':<14}{last}", dim=True)
    for trial, before, after in result.shown:
        marks = (_MARKS[trial.before], 9), (_MARKS[trial.after], 7)
        cells = (paint(f"{word:<{width}}", fg=colour) for (word, colour), width in marks)
        print(*cells, f"{trial.origin:<14}", fitted(trial.name, 30), sep="")
        if is_replay:
            print_last_lines(
                f"without: {one_line(before or '', 200)}\nwith:    {one_line(after, 200)}"
            )
        elif not trial.after:
            print_last_lines(after)
    say(f"{result.id}: {result.evaluation}", fg="green" if result.passed else "red")
