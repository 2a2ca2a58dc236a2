"""Choosing users by the folders of their entries, in a table that has only their names."""

import sqlite3
from collections.abc import Collection
from functools import cache

from refl.formats.memory import folder_for


def owned_by(db: sqlite3.Connection, folders: Collection[str] | None) -> str:
    """A condition on the column `user`. It holds until the next call with this connection."""
    if folders is None:
        return "1"
    db.create_function("is_chosen", 1, cache(lambda user: folder_for(user or None) in folders))
    return "is_chosen(user)"
