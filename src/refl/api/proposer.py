"""`Proposer`: what an agent may do with a store."""

from typing import Self

from refl.api.base import AnyPath
from refl.api.checking import Checking
from refl.api.enforcing import Enforcing
from refl.api.instructions import Instructions
from refl.api.proposing import Proposing
from refl.api.skills import Skills
from refl.api.using import Using
from refl.errors import BadInput
from refl.store.layout import Layout, existing_store


class Proposer(Proposing, Skills, Using, Enforcing, Checking, Instructions):
    """A store that can be read and proposed to. It has no way to approve, reject or undo."""

    @classmethod
    def open(cls, path: AnyPath | None = None, *, database: str | None = None) -> Self:
        """The store at `path`, else $REFL_STORE, else the nearest above, else the personal one.

        `database` is the URL of the PostgreSQL that holds its state; by default $REFL_DATABASE.
        """
        if (root := existing_store(path)) is None:
            raise BadInput("There is no store", "Run `refl init`.")
        opened = cls(Layout.at(root, database))
        opened.settings()  # refuses a store that is damaged, or of a newer format
        return opened


def for_agent(store: Proposer, user: str | None) -> Proposer:
    """No agent gets a store that is not bound. Without `user`, a bound one keeps its own."""
    return store.as_user(store.user if user is None else user)
