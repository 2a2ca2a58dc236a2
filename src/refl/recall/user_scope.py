"""What exists for one user: shared things, and their own."""

from dataclasses import dataclass

from refl.errors import BadInput
from refl.formats import memory
from refl.store.owners import EVERYONE, owner_of


@dataclass(frozen=True)
class UserScope:
    user: str | None  # None sees shared things only

    @property
    def owners(self) -> tuple[str, ...]:
        return (EVERYONE,) if self.user is None else (EVERYONE, memory.folder_for(self.user))

    def has_path(self, path: str) -> bool:
        return owner_of(path) in self.owners

    def has_user(self, user: str | None) -> bool:
        """Whether what was recorded for `user` is in scope."""
        return not user or user == self.user

    def require_user(self, user: str | None) -> None:
        if not self.has_user(user):
            raise BadInput(
                f"This is open for {self}, and cannot act for {user}",
                f"Open the store again, as {user}.",
            )

    def __str__(self) -> str:
        return f"the user {self.user}" if self.user else "shared entries only"
