"""Counting what an agent was served other than by the hook, for `refl report`."""

import os
from collections.abc import Iterable

from refl.api.base import Base
from refl.recall import tally


def new_session(kind: str) -> str:
    """For a caller that names none, and lives as long as one conversation."""
    return f"{kind}-{os.urandom(6).hex()}"


def note_served(store: Base, ids: Iterable[str], session: str) -> None:
    """Each in the store that has it. The name of a skill or the id of a turn is passed over."""
    for each in store._in_view() if (ids := list(ids)) else ():
        with each._workspace() as workspace:
            own = [id for id in ids if id in workspace.ledger]
            tally.note(workspace.layout, "served", own, session, user=store.user)
