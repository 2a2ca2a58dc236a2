import os
from pathlib import Path
from typing import Annotated

import typer

from refl.api import Store
from refl.cli.printing.output import complain, interactive, print_json, print_staging, say
from refl.cli.shared import options
from refl.store import set_up
from refl.store.layout import SUBFOLDER, Layout, store_in
from refl.store.set_up import SetUp


def init(
    folder: Annotated[str | None, typer.Argument(metavar="DIR", help="By default, here.")] = None,
    in_project: Annotated[
        bool | None,
        typer.Option(
            "--project/--standalone",
            help="Serve the project around it, or every project.",
            show_default=False,
        ),
    ] = None,
    known_as: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Another name or address that this project has had."),
    ] = None,
    yes: options.Yes = False,
    store: options.StoreDir = None,
    as_json: options.AsJson = False,
) -> None:
    """Make a folder a store, and stage the skills that it already has.

    Inside a git repository the store joins it, with one commit, and serves that project.
    Elsewhere it gets a repository of its own.

    Example: `refl init ~/team-memory`
    """
    named = folder or store or os.environ.get("REFL_STORE")
    can_ask = interactive() and not (yes or as_json)
    tell = complain if as_json else say

    def plan_for(root: Path) -> SetUp:
        return set_up.plan(root, in_project=in_project, known_as=known_as or ())

    root = Layout.at(Path(named or store_in(Path.cwd()) or ".")).root
    plan = plan_for(root)
    if plan.taken:
        tell(f"{' and '.join(f'{each}/' for each in plan.taken)} holds this project's own files.")
        question = f"Keep the store in {SUBFOLDER}/ instead?"
        if typer.confirm(question, default=True) if can_ask else not named:
            plan = plan_for(root / SUBFOLDER)
    if plan.texts and not plan.makes_repository:
        where = f"the branch {plan.branch}" if plan.branch else "a detached HEAD"
        tell(f"This makes one commit on {where} in {plan.top}, with: {', '.join(plan.texts)}")
        if can_ask and not typer.confirm("Go ahead?", default=True):
            say("Nothing was altered. Without a store here, refl uses your personal one.")
            return
        if not interactive() and not yes:
            tell("There is no terminal to ask in, so refl goes ahead.")
    opened = Store(Layout.at(plan.root))
    offered = opened.set_up(in_project=in_project, known_as=known_as or ())
    if as_json:
        facts = {"store": str(opened.root), "in_project": plan.in_project, "branch": plan.branch}
        print_json(facts | {"written": list(plan.texts)} | offered.to_json())
        return
    say(f"Store ready at {opened.root}")
    if plan.in_project:
        say("It serves this project alone. To serve every project, repeat this with --standalone.")
    else:
        say("It serves every project. To serve only the one around it, repeat this with --project.")
    if offered.staged or offered.skipped:
        print_staging(offered, as_json)
    else:
        say('Next: refl learn TRANSCRIPT, or refl remember "TEXT"')
