"""What the groups of `Store`'s methods share."""

from __future__ import annotations

import copy
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from refl.errors import BadInput
from refl.propose.workspace import Workspace
from refl.store import settings
from refl.store.layout import Layout
from refl.text import encodable

if TYPE_CHECKING:
    from refl.recall.user_scope import UserScope

AnyPath = str | os.PathLike[str]
T = TypeVar("T")


class Base:
    _scope: UserScope | None = None  # set by `as_user`

    def __init__(self, layout: Layout) -> None:
        """Use `open`, or `Store.init`."""
        self._layout = layout

    @property
    def root(self) -> Path:
        return self._layout.root

    @property
    def user(self) -> str | None:
        """The user that `as_user` bound this to."""
        return self._scope.user if self._scope else None

    def as_user(self, user: str | None) -> Self:
        """A copy that acts for `user`, and for which other users' things do not exist.

        With None, it has shared entries only. A copy cannot be bound to anyone else. The methods
        that only `Store` has are the reviewer's, and still see everything.
        """
        from refl.recall.user_scope import UserScope

        scope = UserScope(user_name(user))
        if self._scope not in (None, scope):
            raise BadInput(
                f"This is open for {self._scope}, and not for {scope}", "Open the store again."
            )
        bound = copy.copy(self)
        bound._scope = scope
        return bound

    def _in_view(self) -> Sequence[Self]:
        """This store, or both of a pair's."""
        return [self]

    def _layout_for_turns(self) -> Layout:
        """Where a conversation's own history is kept."""
        return self._layout

    def settings(self) -> dict[str, Any]:
        return settings.load(self.root)

    def _acting_for(self, user: str | None) -> str | None:
        """The user of a call that names `user`, or none."""
        if not self._scope:
            return user_name(user)
        self._scope.require_user(user_name(user))
        return self._scope.user

    def _require_unbound(self, method: str) -> None:
        if self._scope:
            raise BadInput(
                f"`{method}` works on the whole store, and this is open for {self._scope}",
                "Call it on the store itself.",
            )

    @contextmanager
    def _workspace(self) -> Iterator[Workspace]:
        """The whole store, as deciding needs it, also for a copy that is bound."""
        with Workspace(self._layout) as workspace:
            yield workspace

    @contextmanager
    def _users_workspace(self) -> Iterator[Workspace]:
        """What the bound user sees. Every lookup and proposal of `Proposer` is made in this."""
        with self._workspace() as whole:
            if self._scope:
                yield whole.enter_context(Workspace(self._layout, self._scope))
            else:
                yield whole

    def _with_caches(self, job: Callable[[Workspace], T]) -> T:
        from refl.recall.index import with_sound_caches

        def attempt() -> T:
            with self._workspace() as workspace:
                return job(workspace)

        return with_sound_caches(self._layout, attempt)


def user_name(user: str | None) -> str | None:
    if user is not None and not user.strip():
        raise BadInput("The user's name is empty", "Give a name, or leave it out to share.")
    return encodable(user.strip()) if user else None


def folder_of(project: AnyPath | None) -> Path:
    folder = Path.cwd() if project is None else Path(project).expanduser()
    if not folder.is_dir():
        raise BadInput(f"{folder} is not a folder", "Give a folder of the project.")
    return folder
