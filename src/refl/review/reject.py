"""Setting pending changes aside."""

from collections.abc import Iterable

from refl.propose.workspace import Workspace
from refl.secrets import redact
from refl.store import files


def reject(workspace: Workspace, prefixes: Iterable[str], reason: str | None) -> list[str]:
    ids = list(dict.fromkeys(map(workspace.pending_id, prefixes)))
    for id in ids:
        workspace.inbox.move(id, "rejected")
        if reason:
            files.write(workspace.inbox.reason_file(id), redact(reason).encode())
    return ids
