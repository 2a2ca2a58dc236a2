import shlex
from typing import TYPE_CHECKING, Annotated

import typer

from refl.cli.printing.output import complain, print_json, say
from refl.cli.shared import options, stores
from refl.errors import BadInput, Failed
from refl.store.layout import existing_store
from refl.text import count, one_line

if TYPE_CHECKING:
    from refl.enforce.checked import Checked, Finding

_MOST_PLACES = 50  # for each lesson


def check(
    words: Annotated[
        list[str] | None, typer.Argument(metavar="COMMAND", help="A shell command. It is not run.")
    ] = None,
    command: Annotated[
        str | None, typer.Option(metavar="TEXT", help="The same as the argument.")
    ] = None,
    ran: Annotated[
        list[str] | None,
        typer.Option(metavar="TEXT", help="A command since the last edit, for rules about order."),
    ] = None,
    staged: Annotated[
        bool, typer.Option("--staged", help="Check the staged changes, as by default.")
    ] = False,
    commits: Annotated[
        str | None, typer.Option("--range", metavar="A..B", help="What B changed since it left A.")
    ] = None,
    base: Annotated[
        str | None, typer.Option(metavar="REF", help="The same as `--range REF..HEAD`.")
    ] = None,
    rules_from: Annotated[
        str | None, typer.Option(metavar="REF", help="Add this commit's rules, and not A's.")
    ] = None,
    warn_paths: Annotated[
        bool, typer.Option("--warn-paths", help="Let path rules only warn.")
    ] = False,
    user: options.AsUser = None,
    store: options.StoreDir = None,
    as_json: options.AsJson = False,
) -> None:
    """Run the approved rules on a command, on staged changes or on commits.

    Exits 1 for a breach of a rule that denies or asks, and 4 if something could not be checked.
    Commits are also judged by the rules that their base has.

    JSON: `{ok, breaches: [{id, lesson, kind, action, what, path, line, instead}], problems, notes,
    rules, not_applied, files}`.

    Example: `refl check "npm install"`, or `refl check --base origin/main`
    """
    line = None if not words else shlex.join(words) if words[1:] else words[0]
    if sum(each is not None for each in (line, command, commits, base)) + staged > 1:
        raise BadInput("Too much was given", "Give one of a command, --staged, --range and --base.")
    if existing_store(store) is None:
        raise BadInput("There is no store, so no rule", "Run `refl init`, or give --store.")
    result = stores.opened(store).check(
        command if line is None else line,
        ran=ran,
        commits=commits if base is None else f"{base}..HEAD",
        rules_from=rules_from,
        warn_paths=warn_paths,
        user=user,
    )
    if as_json:
        print_json(result)
    else:
        _print(result)
    for problem in result.problems:
        complain(problem)
    if not result.ok:
        raise typer.Exit(1 if result.blocking else Failed.exit_code)


def _print(result: "Checked") -> None:
    by_lesson: dict[tuple[str, str, str, str], list[Finding]] = {}
    for each in result.breaches:
        by_lesson.setdefault((each.action, each.id, each.lesson, each.instead), []).append(each)
    for (action, id, lesson, instead), found in by_lesson.items():
        label = "Warning from" if action == "warn" else "Against"
        for each in found[:_MOST_PLACES]:
            say(
                f"{each.path}: changed" if each.kind == "path" else each.place,
                fg="yellow" if action == "warn" else "red",
            )
        if hidden := len(found[_MOST_PLACES:]):
            say(f"and {hidden} more, which --json lists")
        say(f"  {label} lesson {id}: {one_line(lesson, 500)}")
        if instead:
            say(f"  Instead: {one_line(instead)}")
    for note in result.notes:
        say(f"Note: {note}", fg="yellow")
    if result.not_applied:
        kinds = " and ".join(count(n, f"{kind} rule") for kind, n in result.not_applied.items())
        why = "without --ran" if result.files is None else "to files"
        say(f"Not applied {why}: {kinds}.", dim=True)
    say(_summary(result))


def _summary(result: "Checked") -> str:
    if not result.rules:
        return (
            f"No rule {'applies' if result.not_applied else 'is in force'}, so nothing was checked."
        )
    if result.files == 0:
        return "There are no changes to check."
    what = "The command" if result.files is None else count(result.files, "changed file")
    blocking = len(result.blocking)
    found = [count(blocking, "breach", "breaches")] if blocking else []
    if warnings := len(result.breaches) - blocking:
        found.append(count(warnings, "warning"))
    if result.problems:
        found.append(count(len(result.problems), "problem"))
    return (
        f"{what} checked against {count(result.rules, 'rule')}: {', '.join(found) or 'no breach'}."
    )
