"""Pending changes, and the ones that were rejected or replaced: as files, or in PostgreSQL."""

from refl.store.inbox.interface import SHELVES, Inbox, Shelf, Wanted, WholeInbox
from refl.store.layout import Layout

__all__ = ["SHELVES", "Inbox", "Shelf", "Wanted", "WholeInbox", "inbox_of"]


def inbox_of(layout: Layout) -> WholeInbox:
    if layout.database:
        from refl.store.inbox.in_postgres import PostgresInbox

        return PostgresInbox(layout)
    from refl.store.inbox.embedded import EmbeddedInbox

    return EmbeddedInbox(layout)
