from typing import Annotated

import typer

from refl.cli.printing.output import complain, print_staging
from refl.cli.shared import options, stores


def import_(
    host: options.HostName,
    project: Annotated[
        str | None, typer.Option(metavar="DIR", help="The project or workspace; by default, here.")
    ] = None,
    all_projects: options.AllProjects = False,
    user: options.AgentUser = None,
    store: options.StoreDir = None,
    as_json: options.AsJson = False,
) -> None:
    """Stage the skills and memories that an agent already has. Its files are only read.

    Example: `refl import {host}`
    """
    opened = stores.for_writing(store)
    result = opened.import_host(host, project=project, user=user, all_projects=all_projects)
    print_staging(result, as_json)
    for each in result.skipped if as_json else ():
        if each.refused:
            complain(each.reason)
