import shlex
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any

import typer

from refl.cli.printing.output import complain, print_changes, print_json, print_staged_total, say
from refl.cli.printing.progress import progress_bars
from refl.cli.shared import options, stores
from refl.errors import Conflict, Failed

if TYPE_CHECKING:
    from refl.propose.upstream.update import Update
    from refl.store.change import Change

_MOST_REMOVALS = 3


def update(
    skill: Annotated[
        str | None, typer.Argument(metavar="SKILL", help="By default, each from a repository.")
    ] = None,
    ref: Annotated[
        str | None,
        typer.Option("--ref", metavar="REF", help="The branch, tag or commit to move to."),
    ] = None,
    prefer: Annotated[
        str | None, typer.Option(metavar="SIDE", help="Settle conflicts: local or upstream.")
    ] = None,
    author: options.Author = None,
    store: options.StoreDir = None,
    as_json: options.AsJson = False,
) -> None:
    """Stage upstream's changes to skills, merged with your edits.

    A skill follows the branch that it was taken from; after a tag or a commit, the default branch.
    Exits with 3 for a conflict, and with 4 if a skill could not be checked.

    It shows what the skill can newly do. A conflict alters nothing and names the line. Nothing from
    the repository runs. Links, submodules and LFS pointers are left out, and a download may take
    300 MiB and ten minutes.

    JSON: `{staged, skipped, skills}`; a skill's `status` is `staged`, `up-to-date`, `skipped`,
    `conflict` or `not-checked`.

    Example: `refl update pdf`
    """
    side: Any = prefer  # `update` checks it
    with progress_bars(in_bytes=True) as on_progress:
        result = stores.opened(store).update(
            skill, ref=ref, prefer=side, author=author, on_progress=on_progress
        )
    if as_json:
        print_json(result)
    elif not result.skills:
        say("No approved skill is from a repository. `refl propose URL` takes one.")
    else:
        print_changes(list(map(_with_removals_counted, result.staged)))
        for each in result.skills:
            if each.status in ("up-to-date", "skipped"):
                say(f"{each.skill}: {each.reason}", dim=True)
        if result.staged:
            print_staged_total(result.staged)
    for each in result.skills:
        _print_trouble(each, ref)
    statuses = {each.status for each in result.skills}
    if "not-checked" in statuses or "conflict" in statuses:
        raise typer.Exit(Failed.exit_code if "not-checked" in statuses else Conflict.exit_code)


def _with_removals_counted(change: "Change") -> "Change":
    """A line for each removed file would bury what the new version can do."""
    removals = {f"{each.path}: removes the whole file" for each in change.files if not each.after}
    if len(removals) <= _MOST_REMOVALS:
        return change
    others = (each for each in change.warnings if each not in removals)
    return replace(change, warnings=(*others, f"removes {len(removals)} files"))


def _print_trouble(result: "Update", ref: str | None) -> None:
    if result.status == "not-checked":
        complain(f"{result.skill} could not be checked: {result.reason}")
    if result.status == "conflict" and not result.conflicts:
        complain(f"{result.skill} is left as it is: {result.reason}")
    if not result.conflicts:
        return
    complain(f"{result.skill} conflicts with {result.newest}, and is left as it is:")
    for conflict in result.conflicts:
        complain(f"  {conflict}")
    command = shlex.join(["refl", "update", result.skill, *(["--ref", ref] if ref else [])])
    complain(
        f"`{command} --prefer local` stages the rest of the update and keeps your version there; "
        "`--prefer upstream` takes theirs. `refl edit` can then combine the two."
    )
