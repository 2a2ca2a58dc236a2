"""The approved entries that exist for one user."""

from contextlib import AbstractContextManager

from refl.recall.index import ApprovedEntries, approved_entries
from refl.recall.table import scopes_of
from refl.recall.user_scope import UserScope
from refl.store.layout import Layout
from refl.store.ledger import Ledger


def entries_in(
    layout: Layout, whole: Ledger, scope: UserScope | None
) -> AbstractContextManager[ApprovedEntries]:
    """All users share one index, so it is brought up to date from the `whole` ledger."""
    return approved_entries(layout, whole, scopes_of(scope.user) if scope else None)
