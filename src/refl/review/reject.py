"""Setting pending changes aside."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager

from refl.propose.workspace import Workspace
from refl.secrets import redact
from refl.store import journal


def reject(workspace: Workspace, prefixes: Iterable[str], reason: str | None) -> list[str]:
    inbox = workspace.whole_inbox
    with settling(workspace), inbox.at_once():
        ids = list(dict.fromkeys(map(workspace.pending_id, prefixes)))
        for id in ids:
            inbox.move(id, "rejected")
            inbox.set_reason(id, redact(reason) if reason else None)
    return ids


@contextmanager
def settling(workspace: Workspace) -> Iterator[None]:
    """Keeps approvals out, so that no change is both approved and rejected or edited."""
    with ExitStack() as stack:
        if journal.can_lock(workspace.layout):  # else nobody here can approve
            stack.enter_context(journal.locked(workspace.layout))
        yield
