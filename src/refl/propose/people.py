"""The names under which someone proposes or approves."""

import getpass
import os
from contextlib import suppress

from refl.errors import BadInput
from refl.hosts import registry
from refl.propose.workspace import Workspace
from refl.text import encodable, one_line


def author(workspace: Workspace, given: str | None = None) -> str:
    named = given or os.environ.get("REFL_AUTHOR") or _agent() or workspace.settings["author"]
    return one_line(encodable(named or _local_user(workspace)))


def reviewer(workspace: Workspace, given: str | None = None) -> str:
    identity = workspace.git.require_identity()
    if named := given or os.environ.get("REFL_REVIEWER"):
        return one_line(encodable(named))
    person = one_line(encodable(workspace.settings["reviewer"] or identity))
    return f"{agent} in the shell of {person}" if (agent := _agent()) else person


def _agent() -> str | None:
    """An agent's shell has the user's git identity, but a variable tells the two apart."""
    inside = (host for host in registry.every() if os.environ.get(host.shell_variable or ""))
    return next((host.name for host in inside), None)


def _local_user(workspace: Workspace) -> str:
    with suppress(BadInput):  # proposing works in a sandbox that has no git
        if identity := workspace.git.identity():
            return identity
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "unknown"
