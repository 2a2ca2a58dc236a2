from typing import TYPE_CHECKING, Annotated

import typer

from refl.cli.printing.output import complain, print_skipped, print_staged_total, print_staging, say
from refl.cli.shared import options, stores
from refl.cli.shared.rules import print_with_rules
from refl.errors import BadInput
from refl.hosts import registry
from refl.text import count

if TYPE_CHECKING:
    from refl.propose.instructions import Importing
    from refl.propose.staging import Staging

_INSTRUCTIONS = "instructions"


def import_(
    host: Annotated[str, typer.Argument(metavar="HOST", help=f"{registry.listed(_INSTRUCTIONS)}.")],
    project: Annotated[
        str | None, typer.Option(metavar="DIR", help="The project or workspace; by default, here.")
    ] = None,
    all_projects: options.AllProjects = False,
    user: options.AgentUser = None,
    store: options.StoreDir = None,
    as_json: options.AsJson = False,
) -> None:
    """Stage the skills and memories that an agent already has. Its files are only read.

    `instructions` stages the rules in AGENTS.md and its like, each with its file and line.

    It reads Claude Code's auto and agent memory, Hermes's queue, and OpenClaw's notes, last
    seven daily logs and workshop skills. Hermes's hub skills and unchanged bundled ones are left
    out.

    JSON: what was staged; `instructions` adds `files` and `passed_over`.

    Example: `refl import {host}`

    Example: `refl import instructions`
    """
    name = registry.named(host, _INSTRUCTIONS)
    if name == _INSTRUCTIONS and (user or all_projects):
        raise BadInput(
            "Instruction files are one project's, and no user's",
            "Leave out --user and --all-projects.",
        )
    opened = stores.for_writing(store)
    result: Staging
    if name == _INSTRUCTIONS:
        result = opened.import_instructions(project=project)
        _print_imported(result, as_json)
    else:
        result = opened.import_host(name, project=project, user=user, all_projects=all_projects)
        print_staging(result, as_json)
    for each in result.skipped if as_json else ():
        if each.refused:
            complain(each.reason)


def _print_imported(result: "Importing", as_json: bool) -> None:
    if as_json:
        print_staging(result, as_json)
        return
    print_with_rules(result.staged)
    print_skipped(result.skipped)
    for file, rules, passed_over, is_personal in result.files:
        whose = " (personal)" if is_personal else ""
        say(f"{file}{whose}: {count(rules, 'rule')}, {count(passed_over, 'line')} passed over")
    print_staged_total(result.staged)
