"""Opening the store, or the two stores, that a command is about."""

from refl.api import Store
from refl.api.proposer import Proposer
from refl.api.proposer_pair import Pair
from refl.api.store_pair import StorePair
from refl.cli.printing.output import complain
from refl.errors import BadInput
from refl.store import together
from refl.store.layout import named_or_nearest_store


def opened(store: str | None) -> Store:
    """Inside a project, the person's own store and the project's."""
    if not (both := together.for_person(store)):
        return Store.open(store)
    Store.open(both.team.root if both.team else None)  # refuses a damaged one; makes a first one
    return StorePair(both)


def for_writing(store: str | None) -> Store:
    found = opened(store)
    if not store and not named_or_nearest_store():
        complain(f"No store is here, so this goes to your personal one, {found.root}.")
    return found


def required_pair(found: Store, what: str) -> StorePair:
    if not isinstance(found, StorePair):
        raise BadInput(
            f"{what} needs your store and a project's in view, and this store stands alone",
            "Run it inside the project, without --store or $REFL_STORE.",
        )
    return found


def narrowed(found: Store) -> Proposer:
    """The same stores, with no way to decide."""
    if isinstance(found, StorePair):
        return Pair(found.together, Proposer)
    return Proposer.open(found.root)
