"""Who is proposing and on what grounds, and who is approving."""

import getpass
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from refl.errors import BadInput
from refl.review.workspace import Workspace
from refl.scan.secrets import clean
from refl.store.change import Change, Evaluator, Evidence
from refl.text import encodable, one_line

# An agent's shell has the user's git identity. These variables tell the two apart.
_AGENT_VARIABLES = {"CLAUDECODE": "claude-code", "CODEX_THREAD_ID": "codex"}


def author(workspace: Workspace, given: str | None = None) -> str:
    named = given or os.environ.get("REFL_AUTHOR") or _agent() or workspace.settings["author"]
    return one_line(encodable(named or _local_user(workspace)))


def reviewer(workspace: Workspace, given: str | None = None) -> str:
    identity = workspace.git.require_identity()
    if named := given or os.environ.get("REFL_REVIEWER"):
        return one_line(encodable(named))
    person = one_line(encodable(workspace.settings["reviewer"] or identity))
    return f"{agent} in the shell of {person}" if (agent := _agent()) else person


def origin(
    workspace: Workspace,
    kind: str,
    by: str | None = None,
    session: str | None = None,
    quote: str | None = None,
    derived_from: Sequence[str] = (),
    summary: str | None = None,
) -> Change:
    """A change with no files yet, only its provenance."""
    session = clean(session) if session else None
    return Change(
        kind=kind,
        summary=summary or "",
        author=author(workspace, by),
        session=session,
        evidence=(Evidence(session, None, clean(quote)),) if quote else (),
        derived_from=tuple(workspace.approved_id(id) for id in derived_from),
    )


def claiming(origin: Change, tested: str | None) -> Change:
    if not tested:
        return origin
    return replace(origin, evaluator=Evaluator("tests", None, one_line(clean(tested), 200)))


def _agent() -> str | None:
    return next((name for key, name in _AGENT_VARIABLES.items() if os.environ.get(key)), None)


def _local_user(workspace: Workspace) -> str:
    with suppress(BadInput):  # proposing works in a sandbox that has no git
        if identity := workspace.git.identity():
            return identity
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "unknown"
