"""Who may learn at once. Two runs that see the same changes would each stage the same lesson."""

import math
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from refl.propose.workspace import Workspace
from refl.store import locks, postgres

_BUSY = "Another `refl learn` is running on this store"


@contextmanager
def learn_lock(workspace: Workspace) -> Iterator[None]:
    """With a database, workspaces of different users do not wait for each other."""
    layout, scope = workspace.layout, workspace.scope
    if not layout.database:
        with locks.holding(layout.state / "learn.lock", math.inf, _BUSY):
            yield
        return
    with (
        postgres.holding(layout, "learn", math.inf, shared=bool(scope)),
        postgres.holding(layout, f"learn for {scope.user or '' if scope else ''}", math.inf),
    ):
        yield


def sharing_lock(workspace: Workspace) -> AbstractContextManager[object]:
    """What one who has a user's `learn_lock` also needs, to stage a lesson for everyone."""
    layout = workspace.layout
    return postgres.holding(layout, "learn for ", math.inf) if layout.database else nullcontext()
