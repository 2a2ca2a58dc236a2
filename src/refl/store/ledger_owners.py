"""The approved changes that are not named users' alone, found without reading those that are."""

from refl.store.layout import USERS
from refl.store.ledger import Ledger


def not_of_users(ledger: Ledger) -> list[str]:
    """The changes to a skill or a shared memory, newest first."""
    query = """SELECT id FROM receipts WHERE id IN (
                   SELECT id FROM files WHERE path < ? UNION SELECT id FROM files WHERE path >= ?
               ) ORDER BY time DESC, id"""
    after_users = f"{USERS}0"  # the character after the slash
    return [id for (id,) in ledger.select(query, [f"{USERS}/", after_users])]
