"""Which stores one run of the hook answers from."""

from pathlib import Path
from typing import NamedTuple

from refl.adapters.hook import connected
from refl.errors import BadInput
from refl.store import together
from refl.store.layout import Layout, existing_store


class Stores(NamedTuple):
    first: Layout  # the project's, or else the only one
    own: Layout | None = None  # the person's, beside a project's
    notice: str = ""  # for the person, when an agent starts


def stores_for(host: str, named: str | None, user: str | None, folder: Path) -> Stores | None:
    """None if there is none, or another installed hook answers from the same ones."""
    try:
        root = existing_store(named, folder)
    except BadInput:
        both = None if user else together.around(folder)
        if not named or not both or both.team or not both.has_own:
            raise
        if connected.has_hook(both.own.root, host, folder.resolve()):
            return None
        # The branch may be from before the project had a store. Private lessons hold across them.
        lost = f"refl: {named} is not a refl store at present, so only your own lessons hold."
        return Stores(both.own, notice=lost)
    if not root:
        return None
    given = Layout.at(root)
    if not (both := together.for_agent(root, folder)):
        return Stores(given)
    if not both.team:
        return Stores(both.own)
    if both.team.root != given.root and connected.has_hook(both.team.root, host):
        return None
    return Stores(both.team, None if user else both.own)  # a named user is not the person
