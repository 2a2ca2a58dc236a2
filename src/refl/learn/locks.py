"""Who may learn at once. Two runs that see the same changes would each stage the same lesson."""

import math
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from refl.propose.workspace import Workspace
from refl.store import locks, postgres
from refl.store.layout import Layout

_BUSY = "Another `refl learn` is running on this store"


@contextmanager
def learn_lock(workspace: Workspace) -> Iterator[None]:
    """With a database, workspaces of different users do not wait for each other."""
    layout, scope = workspace.layout, workspace.scope
    if not layout.database:
        with locks.holding(layout.state / "learn.lock", math.inf, _BUSY):
            yield
        return
    whole = postgres.holding(layout, "learn", math.inf, shared=bool(scope))
    with whole, _lock_of(layout, scope.user) if scope else nullcontext():
        yield


def sharing_lock(workspace: Workspace) -> AbstractContextManager[object]:
    """What one who has a user's `learn_lock` also needs, to stage a lesson for everyone."""
    return _lock_of(workspace.layout, None) if workspace.layout.database else nullcontext()


def _lock_of(layout: Layout, user: str | None) -> AbstractContextManager[object]:
    return postgres.holding(layout, f"learn for {user or ''}", math.inf)
