"""State in PostgreSQL, shared between machines. psycopg loads only when a connection is made.

Each part of refl keeps its own SQL, and names its tables in a `Schema`.
"""

from refl.store.postgres.address import shown
from refl.store.postgres.connections import close, connect, connection, ping, transaction
from refl.store.postgres.locks import holding, lock_until_commit, trying
from refl.store.postgres.schema import Schema
from refl.store.postgres.text import escaped, unescaped

__all__ = [
    "Schema",
    "close",
    "connect",
    "connection",
    "escaped",
    "holding",
    "lock_until_commit",
    "ping",
    "shown",
    "transaction",
    "trying",
    "unescaped",
]
